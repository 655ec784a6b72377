// The vault's key is replaced on a running site, and a backup from before still opens.
import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import { runCli, simulatedSite } from "@signalbox/testing/site";
import { expect, test } from "vitest";
import { BRING_UP_ONLY } from "./site.fixture.ts";

test("a new vault key takes over, and the old one is dropped only then, and kept for backups", async () => {
  await using site = await simulatedSite({ racks: 1, overrides: { ...BRING_UP_ONLY, listen_only: true } });
  const [secrets, backup] = [join(site.dir, "secrets"), join(site.dir, "backup")];
  const keyFile = join(secrets, "credential-vault/vault.key");
  const rotate = (dir, ...words) => site.cli("secrets", "rotate", "vault-key", dir, ...words, "--yes");
  const OK = { status: 0 };
  expect(await runCli(["init", secrets])).toMatchObject(OK);
  const { client } = await site.up("--secrets", secrets);
  await site.importRacks();
  const passwords = async () =>
    (await client.forge.getAllExpectedSwitches({})).expectedSwitches.map((one) => one.bmcPassword);
  const keys = async () => (await client.vault.listVaultKeys({})).keys;
  const [before, [old], oldText] = [await passwords(), await keys(), await readFile(keyFile, "utf8")];
  expect(await site.cli("backup", backup, "--without-key")).toMatchObject(OK);

  expect(await rotate(site.dir)).toMatchObject({ status: 1, stderr: expect.stringContaining("has no vault key") });
  expect(await rotate(secrets, "--dry-run")).toMatchObject(OK);
  expect(await readFile(keyFile, "utf8")).toBe(oldText);
  expect(await runCli(["init", join(site.dir, "other")])).toMatchObject(OK);
  expect((await rotate(join(site.dir, "other"), "drop")).stderr).toContain("another site's");

  // The data folder's key is a link, which leads to the same file.
  const added = await rotate(site.data);
  expect(added).toMatchObject(OK);
  expect((await lstat(join(site.data, "vault.key"))).isSymbolicLink()).toBe(true);
  await expect
    .poll(async () => {
      expect(await passwords()).toEqual(before);
      return (await keys()).map(({ id }) => id);
    })
    .not.toContain(old.id);

  for (const _ of ["once", "and again"]) expect(await rotate(secrets, "drop")).toMatchObject(OK);
  const text = await readFile(keyFile, "utf8");
  expect(text).toMatch(/^\S{44}\n$/);
  expect(text).not.toBe(oldText);
  expect(added.stdout + added.stderr).not.toContain(text.trim());
  expect(await keys()).toMatchObject([{ writing: true, secrets: old.secrets }]);
  expect(await passwords()).toEqual(before);

  const restore = (key) =>
    runCli(["restore", backup, "--config", site.config, "--data", join(site.dir, "restored"), "--key", key]);
  expect((await restore(keyFile)).stderr).toContain(`the passwords need key ${old.id}`);
  expect(await restore(join(secrets, "authority/retired-vault.key"))).toMatchObject(OK);
});
