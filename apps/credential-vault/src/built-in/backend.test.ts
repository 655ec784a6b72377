import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { login, startVault } from "../vault.fixture.ts";
import { keyIdsOf } from "./keyring.ts";
import { newKey, setUp } from "./keys.fixture.ts";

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

test("a write that is overtaken by a new key is sealed with that key", async () => {
  const { servers, vault, keyFile, keys, query } = await setUp();
  const [old, fresh] = [newKey(), newKey()];
  const [freshId] = keyIdsOf(fresh, "fresh");
  await startVault(servers, await keyFile("keys", old, fresh));
  const other = await servers.db.$client.connect();
  onTestFinished(() => other.release());
  await other.query(`begin; update vault.keys set writing = false; insert into vault.keys values ('${freshId}', true)`);
  const writing = vault.write("a", login("x"));
  const waiting = "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
  await expect.poll(() => query(waiting)).toHaveLength(1);
  await other.query("commit");
  await writing;
  expect(await keys()).toEqual([{ id: freshId, writing: true, secrets: 1 }]);
});

test("accesses past their retention are pruned", async () => {
  const { servers, vault, query } = await setUp();
  await startVault(servers);
  await Promise.all(["old", "new"].map(vault.read));
  await query("update vault.accesses set first_at = now() - interval '91 days' where path = 'old'");
  await startVault(servers);
  await expect.poll(() => query("select path from vault.accesses")).toEqual([{ path: "new" }]);
});
