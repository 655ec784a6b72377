import { X509Certificate } from "node:crypto";
import { glob, mkdtempDisposable, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { checkPassword, readLogins, removeLogin } from "@signalbox/console/logins";
import { expect, onTestFinished, test } from "vitest";
import { initSite } from "../../apps/launcher/src/init/init.ts";
import { SERVERS } from "./identity.fixture.ts";

async function newSite(options = {}) {
  const folder = await mkdtempDisposable(join(tmpdir(), "signalbox-init-"));
  onTestFinished(folder.remove);
  const dir = join(folder.path, "secrets");
  const init = (more = {}) => initSite(dir, { ...SERVERS, ...more });
  async function files() {
    const found = {};
    for await (const entry of glob(join(dir, "**"), { withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      if (entry.isFile()) found[relative(dir, path)] = await readFile(path, "utf8");
    }
    return found;
  }
  await init(options);
  return { dir, init, files, first: await files() };
}

const changed = (before, after) =>
  Object.keys(after)
    .filter((name) => after[name] !== before[name])
    .sort();

test("only the owner can read the files, and a secret is only in the folders that need it", async () => {
  const { dir, first } = await newSite();
  for (const name of ["", ...Object.keys(first)]) expect((await stat(join(dir, name))).mode & 0o077, name).toBe(0);
  const holders = (secret) =>
    Object.keys(first)
      .filter((name) => first[name].includes(first[secret].trim()))
      .sort();
  expect(holders("authority/ca.key")).toEqual(["authority/ca.key"]);
  expect(holders("credential-vault/vault.key")).toEqual(["credential-vault/vault.key"]);
  expect(holders("clients/admin/console-password")).toEqual(["clients/admin/console-password"]);
  expect(holders("authority/postgres/owner")).toEqual(["authority/postgres/owner", "migrate/secrets.toml"]);
  expect(holders("authority/nats/admin")).toEqual(["authority/nats/admin", "nats/nats.conf"]);
  expect(holders("authority/nats/bmc-gateway")).toEqual([
    "authority/nats/bmc-gateway",
    "bmc-gateway/secrets.toml",
    "nats/nats.conf",
  ]);
});

test("a second run changes nothing, and puts back what is missing with the same passwords", async () => {
  const { dir, init, files, first } = await newSite();
  expect(await init({ postgres: "elsewhere:1" })).toEqual({ written: [], outdated: [] });
  await rm(join(dir, "switch-controller"), { recursive: true });
  await init();
  expect(await files()).toEqual(first);
});

test("a renewal replaces certificates and the servers' files, and keeps keys, passwords and names", async () => {
  const { init, files, first } = await newSite({ apiHost: ["old.example.com"], client: ["ada"] });
  await init({ renew: true, apiHost: ["192.0.2.1"] });
  const second = await files();
  const certificates = Object.keys(first).filter((name) => name.endsWith("/tls.crt"));
  expect(certificates).toContain("clients/ada/tls.crt");
  expect(changed(first, second)).toEqual([...certificates, "postgres/init.sql"].sort());

  const api = new X509Certificate(second["component-manager/tls.crt"]);
  expect(api.verify(new X509Certificate(first["authority/ca.crt"]).publicKey)).toBe(true);
  expect([api.checkHost("old.example.com"), api.checkIP("192.0.2.1")]).toEqual(["old.example.com", "192.0.2.1"]);
});

test("another version's NATS permissions are reported, and replaced only by a renewal", async () => {
  const { dir, init, files, first } = await newSite();
  await writeFile(join(dir, "nats/nats.conf"), "accounts: {}\n");
  expect(await init()).toEqual({ written: [], outdated: ["nats/nats.conf"] });
  expect(await init({ renew: true })).toMatchObject({ outdated: [] });
  expect((await files())["nats/nats.conf"]).toBe(first["nats/nats.conf"]);
});

test("the console's first login works, and stays away once it is removed", async () => {
  const { dir, init, first } = await newSite();
  const file = join(dir, "console/logins.json");
  const [admin] = (await readLogins(file)).logins;
  expect(await checkPassword(admin, first["clients/admin/console-password"].trim())).toBe(true);
  await removeLogin(file, "admin");
  await init({ renew: true });
  expect((await readLogins(file)).logins).toEqual([]);
});

test.for([
  ["authority", "put authority/ back first"],
  ["nats/tls.key", "has tls.crt but not tls.key"],
  ["credential-vault/vault.key", "vault.key is missing"],
])("the loss of %s is refused, not papered over", async ([name, message]) => {
  const { dir, init, files, first } = await newSite();
  await rm(join(dir, name), { recursive: true });
  await expect(init()).rejects.toThrow(message);
  expect(changed(first, await files())).toEqual([]);
});

test.for([
  [{ postgres: "db" }, "--postgres takes HOST:PORT"],
  [{ apiHost: ["a b"] }, "--api-host takes"],
  [{ client: ["../out"] }, "--client takes"],
  [{ client: ["console"] }, "console is the name of a service"],
])("%j is refused", async ([options, message]) => {
  await expect(newSite(options)).rejects.toThrow(message);
});
