import { runCli } from "@signalbox/testing/site";
import { expect, test, vi } from "vitest";
import { withDatabaseOf } from "./folders.fixture.ts";
import { pathIn, RELEASES } from "./releases.fixture.ts";
import { RACKS, SWITCHES } from "./scenario.fixture.ts";
import {
  expectNothingLost,
  expectRunningJobsProtected,
  expectWorkFinishes,
  RENEW_DEADLINES,
  type StoredSite,
  storedSite,
} from "./stored-site.fixture.ts";

vi.setConfig({ testTimeout: 300_000 });

async function restore(release: string, { config, data }: StoredSite, ...more: string[]) {
  const result = await runCli(["restore", pathIn(release, "site.backup"), "--config", config, "--data", data, ...more]);
  expect(result, result.stderr).toMatchObject({ status: 0 });
  return result.stdout;
}

test.for(RELEASES)("a backup of %s is restored whole, and its work finishes", async (release) => {
  await using site = await storedSite(release);
  await restore(release, site, "--nothing-ran-since");
  await withDatabaseOf(site.data, (owner) => owner.query(RENEW_DEADLINES));
  const { client } = await site.up();

  await expectNothingLost(site, client);
  await expectRunningJobsProtected(site, client);
  await expectWorkFinishes(site, client);
});

test.for(RELEASES)("a backup of %s that may be out of date has its destructive work held", async (release) => {
  await using site = await storedSite(release);
  const held = JSON.parse(await restore(release, site, "--json"));

  const { rolledOut: _done, awaitingRollout: _waiting, inError: _failed, ...inCycle } = RACKS;
  expect(held).toMatchObject({
    paused_switches: [SWITCHES.awaitingMaintenance, SWITCHES.inDecommissioning, SWITCHES.unknownReset],
    paused_racks: expect.arrayContaining(Object.values(inCycle)),
    cancelled_rollouts: Object.keys(site.recorded.api.rollouts),
  });
});
