// One site that begins with plain `up`, gains the secrets of `init`, loses them, and is restored with new ones.
import { readdir, readFile, realpath, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { listExpectedSwitches } from "@signalbox/client";
import { AdoptionOutcome } from "@signalbox/proto/api";
import { launchCli, runCli, simulatedSite, whenServing } from "@signalbox/testing/site";
import { expect, onTestFinished, test } from "vitest";
import { BRING_UP_ONLY, switchesOf, untilAllIn } from "./site.fixture.ts";

async function succeed(...args: string[]) {
  const result = await runCli(args);
  expect(result).toMatchObject({ status: 0 });
  return result;
}

async function passwordsOf({ client }) {
  const { expectedSwitches } = await client.forge.getAllExpectedSwitches({});
  return expectedSwitches.map(({ bmcPassword }) => bmcPassword).sort();
}

test("a site keeps its passwords, under one key, with and without --secrets and through a restore", async () => {
  await using site = await simulatedSite({ racks: 1, overrides: BRING_UP_ONLY });
  const at = (name: string) => join(site.dir, name);
  const keyIn = (secrets: string) => at(`${secrets}/credential-vault/vault.key`);
  const passwords = site.inventory.expectedSwitches.expected_switches.map(({ bmc_password }) => bmc_password).sort();
  const refusal = async (...args: string[]) =>
    (await runCli(["up", "--config", site.config, "--data", site.data, ...args])).stderr;
  await writeFile(at("passive.toml"), "listen_only = true");

  // With listen_only, the import is stored and no tray is touched.
  const plain = await site.up("--config", at("passive.toml"));
  await site.importRacks();
  expect(await Array.fromAsync(listExpectedSwitches(plain.client))).toHaveLength(9);
  expect(await switchesOf(plain)).toEqual([]);
  expect((await site.cli("explain", "rack-01-switch-1")).stdout).toContain("because listen_only is true");
  const bmcMacs = [site.inventory.switches[0].bmcMac];
  expect((await plain.client.inventory.getAdoptions({ bmcMacs, rackIds: [] })).switches).toMatchObject([
    { outcome: AdoptionOutcome.NOT_ADOPTED, code: "unsupported", reason: expect.stringContaining("listen_only") },
  ]);
  const { stdout: log } = await plain.stop();
  expect(log).toContain(`${at("passive.toml")}: listen_only is true`);
  expect(log.match(/doing nothing, because listen_only/g)).toHaveLength(4);
  for (const { bmc_mac_address } of site.inventory.expectedSwitches.expected_switches)
    expect(await site.simulator.getSwitch(bmc_mac_address)).toMatchObject({ bmcRequests: 0 });
  const firstKey = await readFile(join(site.data, "vault.key"), "utf8");

  await succeed("init", at("secrets"), "--client", "eve");
  const secure = await site.up("--secrets", at("secrets"));
  await untilAllIn(secure, ["Ready"], 9);
  expect(await passwordsOf(secure)).toEqual(passwords);
  expect(await readFile(keyIn("secrets"), "utf8")).toContain(firstKey);
  expect(await realpath(join(site.data, "vault.key"))).toBe(await realpath(keyIn("secrets")));
  await expect.poll(async () => (await secure.client.vault.listVaultKeys({})).keys).toHaveLength(1);

  const { api, console } = await secure.describe();
  expect(await site.cli("switch", "list")).toMatchObject({ status: 0, stdout: expect.stringContaining("Ready") });
  expect(await runCli(["switch", "list", "--api", api])).toMatchObject({ status: 1, stdout: "" });
  expect((await runCli(["switch", "list", "--api", api, "--certs", at("secrets/clients/eve")])).stderr).toMatch(
    /eve.*role/,
  );
  const logIn = (password: string) =>
    fetch(`${console}/api/login`, {
      method: "POST",
      headers: { "content-type": "application/json", "x-signalbox-console": "1" },
      body: JSON.stringify({ name: "admin", password }),
    });
  expect((await logIn((await readFile(at("secrets/clients/admin/console-password"), "utf8")).trim())).ok).toBe(true);
  expect((await logIn("wrong")).status).toBe(403);

  // Each service's settings name its own folder of secrets and no other.
  for (const file of await readdir(join(site.data, "running"))) {
    const folders = (await readFile(join(site.data, "running", file), "utf8")).match(/(?<=\/secrets\/)[\w-]+/g) ?? [];
    expect(folders.filter((folder) => `${folder}.toml` !== file)).toEqual([]);
  }
  await succeed("backup", at("backup"), "--data", site.data);
  await secure.stop();

  await succeed("init", at("other"));
  const otherKey = await readFile(keyIn("other"), "utf8");
  expect(await refusal("--secrets", at("other"))).toContain(
    `this site's vault key is in ${await realpath(keyIn("secrets"))}`,
  );
  expect(await readFile(keyIn("other"), "utf8")).toBe(otherKey);
  expect(await refusal("--secrets", at("other/console"))).toContain("is one service's folder");

  const again = await site.up();
  expect(await passwordsOf(again)).toEqual(passwords);
  await again.stop();
  await rename(at("secrets"), at("moved"));
  expect(await refusal()).toContain(`was in ${keyIn("secrets")}, which is gone`);

  const elsewhere = ["--config", site.config, "--secrets", at("other"), "--data", at("restored")];
  await succeed("restore", at("backup"), ...elsewhere);
  const supervisor = launchCli(["up", ...elsewhere]);
  onTestFinished(async () => void (await supervisor.stop()));
  const restored = await whenServing(supervisor, at("restored"));
  expect(await passwordsOf(restored)).toEqual(passwords);
  await restored.stop();
});
