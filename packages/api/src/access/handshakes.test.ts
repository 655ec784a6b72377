import { X509Certificate } from "node:crypto";
import { rootCertificates } from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { observeHandshakes } from "./handshakes.ts";

test("a client that is not trusted is logged once in ten seconds, and not at each try", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const warn = vi.fn();
  const observe = observeHandshakes({}, { warn });
  const socket = {
    authorized: false,
    authorizationError: "CERT_HAS_EXPIRED",
    getPeerCertificate: () => new X509Certificate(rootCertificates[0]).toLegacyObject(),
  };
  const linesAfter = [0, 0, 9_999, 1, 0].map((ms) => {
    vi.advanceTimersByTime(ms);
    observe(socket);
    return warn.mock.calls.length;
  });
  expect(linesAfter).toEqual([1, 1, 1, 2, 2]);
});
