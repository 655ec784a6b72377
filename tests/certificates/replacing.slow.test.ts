// What `secrets` does to the files, also when it is cut short at any write.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { chown, cp, glob, mkdtempDisposable, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { certificatesIn, keyIdOf } from "@signalbox/certificates";
import { freePort } from "@signalbox/servers";
import { afterAll, expect, test, vi } from "vitest";
import { readRules } from "../../apps/launcher/src/init/access-file.ts";
import { newKey } from "../../apps/launcher/src/init/certificates.ts";
import { initSite } from "../../apps/launcher/src/init/init.ts";
import { DEFAULT_NATS, DEFAULT_POSTGRES } from "../../apps/launcher/src/init/layout.ts";
import { SecretsFolder } from "../../apps/launcher/src/init/secrets-folder.ts";
import { planAccess } from "../../apps/launcher/src/secrets/access.ts";
import { planCa } from "../../apps/launcher/src/secrets/ca.ts";
import { planKeys } from "../../apps/launcher/src/secrets/keys.ts";
import { serversOf } from "../../apps/launcher/src/secrets/served.ts";
import { newAuthority, newIdentity } from "./certificates.fixture.ts";

/** Nothing listens there. */
const SERVERS = { postgres: `127.0.0.1:${await freePort()}`, nats: `127.0.0.1:${await freePort()}` };
const root = await mkdtempDisposable(join(tmpdir(), "signalbox-replacing-"));
afterAll(root.remove);
const first = join(root.path, "first");
await initSite(first, { ...SERVERS, client: ["ada"], apiHost: ["api.example.com"] });

let copies = 0;
async function copyOf(from = first) {
  const dir = join(root.path, String(++copies));
  await cp(from, dir, { recursive: true });
  return dir;
}

async function filesIn(dir) {
  const found = {};
  for await (const entry of glob(join(dir, "**"), { withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) found[relative(dir, path)] = await readFile(path, "utf8");
  }
  return found;
}

const run = async (planning) => (await planning).apply(async () => {});
const planStep = (dir, step?, force = true) => planCa(dir, step, { data: root.path, force });
const rulesOf = (dir) => readRules(new SecretsFolder(dir));
const idOf = (pem) => keyIdOf(new X509Certificate(pem));
const casIn = (text) => certificatesIn({ path: "ca.crt", content: Buffer.from(text) });
const changed = (before, after) => Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);

/** Every pair belongs together, and every folder trusts every certificate. */
function expectWorking(files) {
  const names = Object.keys(files).filter((name) => !name.startsWith("authority/"));
  const bundles = [...new Set(names.filter((name) => name.endsWith("/ca.crt")).map((name) => files[name]))].map(casIn);
  for (const name of names.filter((one) => one.endsWith("/tls.crt"))) {
    const certificate = new X509Certificate(files[name]);
    expect(certificate.checkPrivateKey(createPrivateKey(files[name.replace(".crt", ".key")])), name).toBe(true);
    for (const cas of bundles)
      expect(
        cas.filter(({ publicKey }) => certificate.verify(publicKey)),
        name,
      ).toHaveLength(1);
  }
}

/** Runs the work as far as that many writes, and says whether it was cut short. */
async function cutAfter(writes, work) {
  const { write } = SecretsFolder.prototype;
  let left = writes;
  const spy = vi.spyOn(SecretsFolder.prototype, "write").mockImplementation(async function (...args) {
    const text = await write.apply(this, args);
    if (--left === 0) throw new Error("cut short");
    return text;
  });
  return work()
    .then(
      () => false,
      (error) => error.message === "cut short" || Promise.reject(error),
    )
    .finally(() => spy.mockRestore());
}

test("new keys keep names and hosts, revoke only clients' old keys, and change nothing else", async () => {
  const dir = await copyOf();
  const before = await filesIn(dir);
  const plan = await planKeys(dir, ["ada", "component-manager"]);
  expect(await filesIn(dir)).toEqual(before);
  await run(plan);
  const after = await filesIn(dir);
  expect(changed(before, after).sort()).toEqual([...plan.files, "authority/access.toml"].sort());
  expectWorking(after);
  expect(Object.keys(rulesOf(dir).revoked)).toEqual([idOf(before["clients/ada/tls.crt"])]);
  for (const name of ["clients/ada/tls.crt", "component-manager/tls.crt"]) {
    const { subject, subjectAltName, keyUsage } = new X509Certificate(before[name]);
    expect(new X509Certificate(after[name])).toMatchObject({ subject, subjectAltName, keyUsage });
  }
});

test("new keys that are cut short at any write are completed by a repeat, with no old key left working", async () => {
  for (let writes = 1, isCut = true; isCut; writes++) {
    const dir = await copyOf();
    const before = await filesIn(dir);
    isCut = await cutAfter(writes, () => run(planKeys(dir, ["ada"])));
    const between = await filesIn(dir);
    expectWorking(between);
    await run(planKeys(dir, ["ada"]));
    const after = await filesIn(dir);
    expectWorking(after);
    const revoked = Object.keys(rulesOf(dir).revoked);
    for (const files of [before, between]) expect(revoked).toContain(idOf(files["clients/ada/tls.crt"]));
    expect(revoked).not.toContain(idOf(after["clients/ada/tls.crt"]));
    expect(Object.keys(after).filter((name) => /\.next$|retiring/.test(name))).toEqual([]);
  }
});

test("`init` completes a pair that a crash has left between its two files", async () => {
  const dir = await copyOf();
  await cutAfter(2, () => run(planKeys(dir, ["nats"])));
  await rename(join(dir, "nats/tls.key.next"), join(dir, "nats/tls.key"));
  await expect(filesIn(dir).then(expectWorking)).rejects.toThrow("nats/tls.crt");
  await initSite(dir, SERVERS);
  expectWorking(await filesIn(dir));
});

test("a new CA leaves a working site whenever it is cut short, whatever `init` does in between", async () => {
  const dir = await copyOf();
  const before = await filesIn(dir);
  let clients = 0;
  for (const step of ["trust", "issue", "drop"]) {
    // Each try is allowed one write more than the last.
    for (let writes = 1; await cutAfter(writes, () => run(planStep(dir, step))); writes++) {
      expectWorking(await filesIn(dir));
      if (writes === 2) await initSite(dir, { ...SERVERS, client: [`new-${++clients}`] });
    }
    await initSite(dir, { ...SERVERS, renew: true });
    expectWorking(await filesIn(dir));
    expect((await planStep(dir, step)).files).toEqual([]);
  }
  const after = await filesIn(dir);
  for (const name of ["authority/ca.key", "authority/ca.crt"])
    expect(Object.values(after).filter((text) => text.includes(before[name]))).toEqual([]);
  expect(Object.keys(after).filter((name) => name.includes("next"))).toEqual([]);
  expect(after["clients/ada/tls.key"]).toBe(before["clients/ada/tls.key"]);
});

test("a drop that is cut short between the CA's key and its certificate is completed by a repeat", async () => {
  const dir = await copyOf();
  for (const step of ["trust", "issue"]) await run(planStep(dir, step));
  const { files } = await planStep(dir, "drop");
  for (const writes of [files.length, files.length + 1]) {
    const copy = await copyOf(dir);
    expect(await cutAfter(writes, () => run(planStep(copy, "drop")))).toBe(true);
    await initSite(copy, { ...SERVERS, renew: true });
    await expect(planStep(copy, "trust")).rejects.toThrow("the last step was interrupted");
    await run(planStep(copy));
    await initSite(copy, { ...SERVERS, renew: true });
    expectWorking(await filesIn(copy));
  }
});

test("no step of a new CA goes before its turn, and certificates from elsewhere are left alone", async () => {
  const dir = await copyOf();
  const other = await newAuthority();
  const foreign = await newIdentity(other, { name: "postgres", hosts: ["db"], key: newKey() });
  await writeFile(join(dir, "postgres/tls.crt"), foreign.cert);
  await writeFile(join(dir, "postgres/tls.key"), foreign.key);
  await writeFile(join(dir, "migrate/ca.crt"), other.cert, { flag: "a" });

  await expect(planStep(dir, "issue")).rejects.toThrow(/first run: .* trust$/);
  await cutAfter(3, () => run(planStep(dir)));
  await expect(planStep(dir, "issue")).rejects.toThrow("lacks the new CA");
  await run(planStep(dir));
  await expect(planStep(dir, "drop")).rejects.toThrow(/is from the old CA; first run: .* issue$/);
  await run(planStep(dir, "issue"));
  await expect(planStep(dir, "drop", false)).rejects.toThrow(`cannot ask postgres at ${SERVERS.postgres}`);
  await run(planStep(dir, "drop"));
  await run(planKeys(dir, []));
  const after = await filesIn(dir);
  expect(after["postgres/tls.crt"]).toBe(foreign.cert);
  expect(after["migrate/ca.crt"]).toBe(other.cert + after["authority/ca.crt"]);
});

test("a drop asks the servers of Compose, but not in place of the private ones of `up`", async () => {
  const dir = join(root.path, "compose");
  await initSite(dir, { postgres: DEFAULT_POSTGRES, nats: DEFAULT_NATS });
  const addresses = () => serversOf(new SecretsFolder(dir), { data: dir }).map(({ address }) => address);
  expect(addresses()).toEqual([DEFAULT_POSTGRES, DEFAULT_NATS]);
  await writeFile(join(dir, "nats.json"), "{}");
  expect(addresses()).toEqual([DEFAULT_POSTGRES]);
});

test("a person from the identity provider is denied and let in again with no word of certificates, and gets no role", async () => {
  const dir = await copyOf();
  expect((await planAccess("deny", dir, ["sso:ada"])).notes.join()).not.toContain("certificate");
  await run(planAccess("deny", dir, ["sso:ada"]));
  expect(rulesOf(dir).denied).toHaveProperty("sso:ada");
  await run(planAccess("grant", dir, ["sso:ada", "admin"]));
  expect(JSON.stringify(rulesOf(dir))).not.toContain("sso:ada");
});

test("a key that has gone to its holder can be revoked and replaced, and holds up only its own next certificate", async () => {
  const dir = await copyOf();
  await rm(join(dir, "clients/ada/tls.key"));
  await run(planAccess("revoke", dir, [join(dir, "clients/ada/tls.crt")]));
  expect((await planAccess("grant", dir, ["ada", "viewer"])).notes).toEqual([expect.stringContaining("is revoked")]);
  await run(planStep(dir, "trust"));
  await expect(planStep(dir, "issue")).rejects.toThrow("clients/ada has tls.crt but not tls.key");
  await run(planKeys(dir, ["ada"]));
  await run(planStep(dir, "issue"));
  expectWorking(await filesIn(dir));

  await rm(join(dir, "clients"), { recursive: true });
  await run(planAccess("deny", dir, ["ada"]));
  expect(rulesOf(dir).denied).toHaveProperty("ada");
});

test.runIf(process.getuid() === 0)("root writes nothing that the folder's owner could not read", async () => {
  const dir = await copyOf();
  await chown(join(dir, "authority/ca.key"), 65_534, 65_534);
  await expect(planAccess("deny", dir, ["ada"])).rejects.toThrow("run this as that user");
});

test("`init` lets nobody back in, even when it makes the API's folder anew", async () => {
  const dir = await copyOf();
  await run(planAccess("deny", dir, ["ada"]));
  await run(planAccess("revoke", dir, [join(dir, "clients/admin/tls.crt")]));
  await run(planAccess("grant", dir, ["console", "viewer"]));
  const before = await filesIn(dir);
  expect(rulesOf(dir)).toEqual({
    clients: {},
    proxies: { console: "viewer" },
    denied: { ada: expect.any(String) },
    revoked: { [idOf(before["clients/admin/tls.crt"])]: expect.any(String) },
  });
  await rm(join(dir, "component-manager"), { recursive: true });
  await initSite(dir, { ...SERVERS, renew: true });
  const after = await filesIn(dir);
  expect(after["component-manager/access.toml"]).toBe(before["component-manager/access.toml"]);
  expect(rulesOf(dir).revoked).toHaveProperty(idOf(after["clients/admin/tls.crt"]));
});

test.for([
  [() => planKeys(first, ["ada", "nobody"]), "there is no certificate for nobody"],
  [() => planKeys(first, ["../first/nats"]), "there is no certificate for"],
  [() => planKeys(join(first, "console"), []), "name the whole folder that init wrote"],
  [() => planAccess("deny", first, [" "]), "a client's name has"],
  [() => planAccess("grant", first, ["console", "dhcp"]), "a proxy's role is one of"],
  [() => planAccess("revoke", first, ["ada"]), "is neither a file nor a key's id"],
  [() => planAccess("revoke", first, [join(first, "nats/tls.key")]), "holds no PEM certificate"],
  [() => planAccess("revoke", first, [join(first, "nats/ca.crt")]), "is a CA's"],
  [() => planAccess("revoke", first, [join(first, "nats/tls.crt")]), "only a client's can be revoked"],
])("bad input %# is refused before anything is written", async ([plan, cause]) => {
  await expect(plan()).rejects.toThrow(cause);
});
