import { mkdtempDisposable, readdir, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "@signalbox/servers";
import { startServers } from "@signalbox/testing";
import { runCli, simulatedSite } from "@signalbox/testing/site";
import { expect, onTestFinished, test } from "vitest";
import { BRING_UP_ONLY, SERVICES, untilAllIn } from "./site.fixture.ts";

test("a site file that names its PostgreSQL, NATS and key gets no private ones, and NICo's other keys are ignored", async () => {
  const servers = await startServers();
  onTestFinished(servers.stop);
  const { database_url, signalbox } = servers.settings();
  const overrides = {
    ...BRING_UP_ONLY,
    database_url,
    listen: "127.0.0.1:0",
    asn: 64_512,
    rack_management_enabled: true,
    machine_state_controller: { dpu_wait_time: "5m" },
    signalbox: { nats: signalbox.nats, vault: { key_file: signalbox.vault.key_file } },
  };
  await using site = await simulatedSite({ racks: 1, overrides });
  const running = await site.up();
  await site.importRacks();
  await untilAllIn(running, ["Ready"], 9);

  const { pids, database } = await running.describe();
  expect(database).toBe(database_url);
  expect(Object.keys(pids).sort()).toEqual([...SERVICES, "console", "supervisor"].sort());
  expect((await readdir(site.data)).filter((name) => /postgres|nats|vault/.test(name))).toEqual([]);
  expect(running.supervisor.output.stdout.match(/rack_management_enabled is deprecated/g)).toHaveLength(1);
});

test("a supervised service that cannot start ends with the cause, so that it is started again", async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), "signalbox-serve-"));
  const config = join(folder.path, "site.toml");
  const nowhere = `127.0.0.1:${await freePort()}`;
  await writeFile(config, `database_url = "postgres://${nowhere}/site"\nsignalbox.nats.url = "nats://${nowhere}"`);
  const { status, stderr } = await runCli(["serve", "switch-controller", "--config", config]);
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining("cannot connect to PostgreSQL") });
});
