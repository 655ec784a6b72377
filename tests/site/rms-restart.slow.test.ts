// A hundred switches in mid bring-up when RMS restarts. The test counts the whole site's switches and calls.
import { MaintenanceAction as Action } from "@signalbox/proto/api";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { expect, test } from "vitest";
import { eventually } from "../site.fixture.ts";
import { operateSite } from "./operator.fixture.ts";

const site = await operateSite();
const { api, sim, until, device } = site;

test("X05: one resume finishes the bring-ups that a restart of RMS stopped, and like calls are then shared", async () => {
  const racks = await Promise.all(Array.from({ length: 20 }, () => site.newRack(5)));
  const all = racks.flatMap(({ switches }) => switches);
  const [early, late] = [all.slice(0, 40), all.slice(40)];
  for (const one of early) await site.holdJobs(one, JobKind.DISABLE_MTLS);
  for (const one of late) await site.holdJobs(one, JobKind.CERTIFICATE);
  await site.importRacks(...racks);
  for (const one of early) await until(one, "Configuring/DisableMtls/WaitForComplete");
  for (const one of late) await until(one, "Configuring/ConfigureCertificate/WaitForComplete");

  await site.during({ kind: FaultKind.RMS_DOWN }, async () => {
    await sim.injectFault({ kind: FaultKind.RMS_RESTART });
    await sim.clearFaults({ kind: FaultKind.JOB_STUCK });
  });
  await eventually(() => api.switches.getSiteStatus({}), { states: { ready: 60, error: 40 }, needsAttention: 40 });

  const resumed = await site.resumeAll({});
  expect(resumed.map(({ switchId }) => switchId).sort()).toEqual(early.map(({ id }) => id).sort());
  await eventually(() => api.switches.getSiteStatus({}), { usable: 100, needsAttention: 0, openOperations: 0 });
  for (const one of early) expect((await device(one)).jobsSubmitted).toMatchObject({ disableMtls: 2, certificate: 1 });
  for (const one of late) expect((await device(one)).jobsSubmitted).toMatchObject({ disableMtls: 1, certificate: 2 });

  const before = (await sim.getStats()).calls;
  const request = { filter: site.filter(...all), action: Action.CERTIFICATE, direct: false, dryRun: false };
  expect((await api.switches.requestMaintenance(request)).results).toHaveLength(100);
  await eventually(() => api.switches.getSiteStatus({}), { usable: 100, openOperations: 0 });
  const { calls } = await sim.getStats();
  const submissions = calls.ConfigureSwitchCertificate - before.ConfigureSwitchCertificate;
  expect(submissions).toBeLessThanOrEqual(25);
  expect(calls.GetJobStatus - before.GetJobStatus).toBeLessThanOrEqual(2 * submissions);
});
