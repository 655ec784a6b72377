// What is taken up from disk, and what is not.
import { generateKeyPairSync } from "node:crypto";
import { mkdir, rename, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { watchTls } from "@signalbox/certificates";
import { describe, test } from "vitest";
import { DAY, endOf, expiryOf, gaugeOf, LIFE, newAuthority, newIdentity, tlsFolder } from "./certificates.fixture.ts";

const POLL_MS = 10;
const ca = await newAuthority();
const good = await newIdentity(ca, { endsIn: 100 * DAY });
const renewed = await newIdentity(ca);
const expired = await newIdentity(ca, { endsIn: -DAY });
const [otherCa, expiredCa] = [await newAuthority(LIFE), await newAuthority(-DAY)];
const rsaKey = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs8", format: "pem" });

async function watching(onTestFinished, contents = {}) {
  const folder = await tlsFolder(onTestFinished, { ca: ca.cert, ...good, ...contents });
  const tls = watchTls("test", folder.paths, POLL_MS);
  onTestFinished(() => tls[Symbol.dispose]());
  return { ...folder, tls, inUse: () => ({ ca: `${tls.pem.ca}`, cert: `${tls.pem.cert}`, key: `${tls.pem.key}` }) };
}

const DAMAGED = [
  ["half a certificate", { cert: renewed.cert.slice(0, 200) }, "cert", /tls.crt is cut short/],
  ["an empty file", { cert: "" }, "cert", /tls.crt holds no PEM certificate/],
  ["a garbled certificate", { cert: good.cert.replace(/\n.{8}/, "\n") }, "cert", /tls.crt holds a damaged/],
  ["half a key", { key: good.key.slice(0, 100) }, "cert", /tls.key holds no whole PEM key/],
  ["another key's certificate", { cert: renewed.cert }, "cert", /tls.key is not the key of .*tls.crt/],
  ["a key of another kind", { key: rsaKey }, "cert", /tls.key is not the key of .*tls.crt/],
  ["a CA and a half", { ca: otherCa.cert + ca.cert.slice(0, 200) }, "ca", /ca.crt is cut short/],
  ["a CA and the first bytes of the next", { ca: `${otherCa.cert}-----BEG` }, "ca", /ca.crt is cut short/],
];

describe.concurrent("certificate files", async () => {
  test.for([
    ...DAMAGED,
    ["an expired certificate", expired, "cert", /tls.crt expired at 2/],
    ["an expired link of a chain", { cert: good.cert + expiredCa.cert }, "cert", /tls.crt expired at 2/],
    ["one that is not valid yet", await newIdentity(ca, { endsIn: LIFE + 3 * DAY }), "cert", /is not valid until 2/],
    ["an expired CA", { ca: expiredCa.cert }, "ca", /ca.crt expired at 2/],
  ])("%s replaces nothing, and the next good one does", async ([, files, part, words], { expect, onTestFinished }) => {
    const { paths, write, said, inUse } = await watching(onTestFinished);
    await write(files);
    await expect.poll(() => said().at(-1)).toMatch(words);
    expect(said().at(-1)).toMatch(/^warn: .*keeping the certificates in use$/);
    expect(inUse()).toEqual({ ca: ca.cert, ...good });
    expect(await gaugeOf("file_refused", paths[part])).toBe(1);
    expect(await expiryOf(paths.cert)).toEqual(endOf(good.cert));

    await write({ ca: otherCa.cert, ...renewed });
    await expect.poll(inUse).toEqual({ ca: otherCa.cert, ...renewed });
    expect(said().filter((line) => words.test(line))).toHaveLength(1);
    expect(await gaugeOf("file_refused", paths[part])).toBe(0);
    expect(await expiryOf(paths.cert)).toEqual(endOf(renewed.cert));
  });

  test.for(DAMAGED)("%s stops a start", async ([, files, , words], { expect, onTestFinished }) => {
    await expect(watching(onTestFinished, files)).rejects.toThrow(words);
  });

  test("a missing key holds up no new CA, and is forgiven when it is back", async ({ expect, onTestFinished }) => {
    const { paths, write, said, inUse } = await watching(onTestFinished);
    await rm(paths.key);
    await expect.poll(() => said()).toContainEqual(expect.stringContaining(`cannot read ${paths.key} (ENOENT)`));
    await write({ ca: otherCa.cert });
    await expect.poll(inUse).toEqual({ ca: otherCa.cert, ...good });
    await write(good);
    await expect.poll(() => gaugeOf("file_refused", paths.cert)).toBe(0);
  });

  test("one that has expired at the start is used, named, and replaced", async ({ expect, onTestFinished }) => {
    const { paths, write, said, inUse, tls } = await watching(onTestFinished, expired);
    const words = `the certificate in ${paths.cert} expired at ${endOf(expired.cert).toISOString()}`;
    expect(tls.explain("reset")).toBe(`reset; ${words}`);
    await write(renewed);
    await expect.poll(inUse).toMatchObject(renewed);
    expect(said().filter((line) => line.startsWith("error"))).toEqual([expect.stringContaining(words)]);
    expect(tls.explain("reset")).toBe("reset");
  });

  test("one that runs out while in use is named", async ({ expect, onTestFinished }) => {
    const { said } = await watching(onTestFinished, await newIdentity(ca, { endsIn: 2000 }));
    await expect
      .poll(() => said())
      .toEqual([expect.stringMatching(/^error: .*tls.crt expired at .*is the one in use/)]);
  });

  test("one that came too early is taken up when its time comes", async ({ expect, onTestFinished }) => {
    const { write, inUse } = await watching(onTestFinished);
    const early = await newIdentity(ca, { endsIn: LIFE + DAY + 2000 });
    await write(early);
    await expect.poll(inUse).toMatchObject(early);
  });

  test("a file of CAs outlives the old ones of a name", async ({ expect, onTestFinished }) => {
    const { paths, said } = await watching(onTestFinished, { ca: expiredCa.cert + ca.cert + otherCa.cert });
    expect(await expiryOf(paths.ca)).toEqual(endOf(ca.cert));
    expect(said()).toEqual([]);
  });

  test("a link that is swapped above the files is followed, as in Kubernetes", async ({ expect, onTestFinished }) => {
    const { dir } = await tlsFolder(onTestFinished, {});
    for (const [name, { cert }] of Object.entries({ ca, otherCa })) {
      await mkdir(join(dir, name));
      await writeFile(join(dir, name, "ca.crt"), cert);
      await symlink(name, join(dir, `to-${name}`));
    }
    const path = join(dir, "to-ca/ca.crt");
    {
      using tls = watchTls("test", { ca: path }, POLL_MS);
      await rename(join(dir, "to-otherCa"), join(dir, "to-ca"));
      await expect.poll(() => `${tls.pem.ca}`).toBe(otherCa.cert);
    }
    expect(await expiryOf(path)).toBeUndefined();
  });
});
