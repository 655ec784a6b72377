import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { vaultClient } from "@signalbox/bus";
import { writeFileAtomically } from "@signalbox/servers";
import { startServers } from "@signalbox/testing";
import { expect, onTestFinished, test } from "vitest";
import { login, rawClient, startVault } from "../vault.fixture.ts";

const newKey = () => randomBytes(32).toString("base64");

async function setUp() {
  const servers = await startServers();
  onTestFinished(() => servers.stop());
  async function keyFile(name, ...lines) {
    const key_file = join(servers.dir, name);
    await writeFileAtomically(key_file, lines.join("\n"));
    return { key_file };
  }
  const query = async (text) => (await servers.db.$client.query(text)).rows;
  return {
    servers,
    vault: vaultClient(servers.bus),
    keyFile,
    query,
    keys: async () => (await rawClient(servers).listKeys({})).keys,
  };
}

test("a secret is unreadable in the database, and does not open at another path", async () => {
  const { servers, vault, query } = await setUp();
  await startVault(servers);
  await Promise.all(["a", "b"].map((path) => vault.write(path, login(`password-${path}`))));
  for (const { sealed } of await query("select sealed from vault.secrets"))
    expect(sealed.includes("password")).toBe(false);
  await query("update vault.secrets set sealed = (select sealed from vault.secrets where path = 'a') where path = 'b'");
  const [a, b] = await Promise.allSettled([vault.read("a"), vault.read("b")]);
  expect(a.value).toEqual(login("password-a"));
  expect(b.reason.message).toMatch(/moved here from another path/);
});

test("a wrong or malformed key is reported at start and overwrites nothing", async () => {
  const { servers, vault, keyFile, query } = await setUp();
  const key = newKey();
  const first = await startVault(servers, await keyFile("right", key));
  await vault.write("a", login("kept"));
  await first.stop();
  const dump = async () => [await query("table vault.secrets"), await query("table vault.keys")];
  const before = await dump();

  await expect(startVault(servers, await keyFile("wrong", newKey()))).rejects.toThrow(/wrong key.*Nothing was changed/);
  await expect(startVault(servers, await keyFile("short", "hunter2"))).rejects.toThrow(/line 1 is not 32 bytes/);
  await expect(startVault(servers, await keyFile("empty", ""))).rejects.toThrow(/holds no key/);
  await expect(startVault(servers, { key_file: join(servers.dir, "none") })).rejects.toThrow(/ENOENT/);
  expect(await dump()).toEqual(before);

  await startVault(servers, await keyFile("edited", "\uFEFF# the site's key\r", ` ${key}\r`, ""));
  expect(await vault.read("a")).toEqual(login("kept"));
});

test("of two replicas that start together with different keys, one is refused", async () => {
  const { servers, keyFile } = await setUp();
  const files = [await keyFile("one", newKey()), await keyFile("two", newKey())];
  const starts = await Promise.allSettled(files.map((file) => startVault(servers, file)));
  expect(starts.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});

test("a key is rotated under two replicas while reads and writes go on", async () => {
  const { servers, vault, keyFile, keys } = await setUp();
  const [old, fresh] = [newKey(), newKey()];
  const file = await keyFile("keys", old);
  const replicas = [await startVault(servers, file), await startVault(servers, file)];
  const paths = Array.from({ length: 1200 }, (_, index) => `p/${index}`);
  const expected = paths.map((path) => login(path));
  await Promise.all(paths.map((path, index) => vault.write(path, expected[index])));
  const [{ id: oldId }] = await keys();

  await keyFile("keys", fresh, old);
  for (let round = 0; (await keys()).some(({ id }) => id === oldId); round++) {
    const index = (round * 37) % paths.length;
    expect(await vault.read(paths[index])).toEqual(expected[index]);
    expected[index] = login(`round ${round}`);
    await vault.write(paths[index], expected[index]);
  }
  await Promise.all(replicas.map(({ stop }) => stop()));

  await startVault(servers, await keyFile("keys", fresh));
  expect(await keys()).toMatchObject([{ writing: true, secrets: paths.length }]);
  expect(await Promise.all(paths.map(vault.read))).toEqual(expected);
});

test("a replica whose key file lags behind never writes under the key that is being retired", async () => {
  const { servers, vault, keyFile, keys } = await setUp();
  const [old, fresh] = [newKey(), newKey()];
  await startVault(servers, await keyFile("lagging", old, fresh));
  await (await startVault(servers, await keyFile("ahead", fresh, old))).stop();
  const [{ id }] = await keys();
  await vault.write("a", login("x"));
  expect(await keys()).toEqual([{ id, writing: true, secrets: 1 }]);
});

test("accesses past their retention are pruned", async () => {
  const { servers, vault, query } = await setUp();
  await startVault(servers);
  await Promise.all(["old", "new"].map(vault.read));
  await query("update vault.accesses set first_at = now() - interval '91 days' where path = 'old'");
  await startVault(servers);
  await expect.poll(() => query("select path from vault.accesses")).toEqual([{ path: "new" }]);
});
