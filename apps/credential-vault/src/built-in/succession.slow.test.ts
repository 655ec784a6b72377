import { expect, test, vi } from "vitest";
import { login, startVault } from "../vault.fixture.ts";
import { keyIdsOf } from "./keyring.ts";
import { newKey, setUp } from "./keys.fixture.ts";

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

test("a new key waits for a replica whose file lacks it, and the old key then never writes again", async () => {
  const log = [];
  const { servers, vault, keyFile, keys } = await setUp({ write: (line) => log.push(line) });
  const [old, fresh] = [newKey(), newKey()];
  const [oldId, freshId] = keyIdsOf(`${old}\n${fresh}`, "both");
  const lagging = await keyFile("lagging", old);
  await startVault(servers, lagging);
  const ahead = await startVault(servers, await keyFile("ahead", fresh, old));

  // The offer is made anew more often than a key would need to take over.
  const offers = new Set();
  const offered = "select offered_at::text as at from vault.keys where offered_at is not null";
  await vi.waitUntil(async () => {
    await vault.write("a", login("x"));
    expect(await keys()).toEqual([{ id: oldId, writing: true, secrets: 1 }]);
    for (const { at } of (await servers.db.$client.query(offered)).rows) offers.add(at);
    return offers.size > 3;
  }, 60_000);
  expect(log.join()).toContain(`the new key ${freshId} is not used until this replica's key file has it`);

  await keyFile("lagging", old, fresh);
  await expect.poll(keys).toEqual([{ id: freshId, writing: true, secrets: 1 }]);
  await ahead.stop();
  await startVault(servers, lagging);
  await expect.poll(() => log.join()).toContain(`${oldId}, has been replaced and does not write again`);
  await vault.write("b", login("x"));
  expect(await keys()).toEqual([{ id: freshId, writing: true, secrets: 2 }]);
});
