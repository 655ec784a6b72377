import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { BadManifest } from "./bad-manifest.ts";
import { fetchManifest, ManifestUnavailable } from "./fetch.ts";
import { aManifest } from "./manifest.fixture.ts";
import { MAX_MANIFEST_BYTES, parseManifest } from "./manifest.ts";

/** Fetches from an address whose login and query are secrets. Gives the manifest or the error. */
async function fetchFrom(answer: RequestListener, timeoutMs = 30_000) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  const url = `http://reader:secret%40pw@127.0.0.1:${(server.address() as AddressInfo).port}/sot.json?token=secret`;
  return fetchManifest({ url, fetch_timeout: timeoutMs }).catch((error) => error);
}

test("a manifest is fetched with the address's login and query", async () => {
  const manifest = await fetchFrom(({ url, headers }, response) =>
    response.end(aManifest([], { Id: "spring", url, login: headers.authorization })),
  );
  expect(manifest.label).toBe("firmware_object_json:spring");
  expect(JSON.parse(manifest.text)).toMatchObject({
    url: "/sot.json?token=secret",
    login: `Basic ${btoa("reader:secret@pw")}`,
  });
});

test.each([
  ["UTF-8", (text: string) => Buffer.from(text)],
  ["UTF-16LE", (text: string) => Buffer.from(text, "utf16le")],
  ["UTF-16BE", (text: string) => Buffer.from(text, "utf16le").swap16()],
])("a manifest in %s with a byte-order mark is the same manifest", async (_, encode) => {
  const text = aManifest([], { Note: "é" });
  expect(await fetchFrom((_, response) => response.end(encode(`\uFEFF${text}\r\n`)))).toEqual(parseManifest(text));
});

test.each<[string, RequestListener, typeof BadManifest, RegExp, number?]>([
  ["an error status", (_, response) => response.writeHead(404).end(), ManifestUnavailable, /it answered 404$/],
  ["a cut connection", ({ socket }) => socket.destroy(), ManifestUnavailable, /other side closed|ECONNRESET/],
  ["a body that never ends", (_, response) => response.write("{"), ManifestUnavailable, /within 0.1 s$/, 100],
  ["other JSON", (_, response) => response.end('{"hello":"world"}'), BadManifest, /ProductName is missing$/],
  ["a web page", (_, response) => response.end("<html>"), BadManifest, /is not JSON$/],
  [
    "too large a body",
    (_, response) => response.write(Buffer.alloc(MAX_MANIFEST_BYTES + 1)),
    BadManifest,
    /larger than/,
  ],
])("%s is reported with the address, and without its secrets", async (_, answer, kind, cause, timeoutMs) => {
  const error = await fetchFrom(answer, timeoutMs);
  expect(error).toBeInstanceOf(kind);
  expect(error.message).toMatch(cause);
  expect(error.message).toMatch(/http:\/\/127\.0\.0\.1:\d+\/sot\.json: /);
  expect(error.message).not.toContain("secret");
});
