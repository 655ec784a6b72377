import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { certificate, startOtherBmc } from "../other-bmc.fixture.ts";
import { createTransport } from "./transport.ts";
import { pinnedCertificate } from "./trust.ts";

test("a request whose time is already up leaves no half-open connection for the next to mistrust", async () => {
  await using dir = await mkdtempDisposable(join(tmpdir(), "signalbox-test-"));
  await using device = await startOtherBmc(certificate(dir.path, "self"));
  const transport = createTransport({});
  onTestFinished(transport.close);
  const url = new URL(`https://127.0.0.1:${device.port}/redfish/v1/`);
  const get = (signal) => transport.send({ method: "GET", url, signal }, pinnedCertificate(null, false));

  await expect(get(AbortSignal.abort())).rejects.toMatchObject({ kind: "UNREACHABLE" });
  expect(await get(new AbortController().signal)).toMatchObject({ status: 200 });
});
