import { listHolds, waitForOperations } from "@signalbox/client";
import { MaintenanceAction, RequestMaintenanceRequest, RotatePasswordRequest } from "@signalbox/proto/api";
import { FaultKind } from "@signalbox/simulator";
import pg from "pg";
import { expect, test, vi } from "vitest";
import { runFaults } from "./fault-run.ts";
import { FAULTS } from "./faults.ts";
import { swappedAddresses } from "./swapped-addresses.ts";

const SETTLING = { timeout: 600_000 };

// The ledger takes an unknown outcome for a rejection, the outbox loses one kind of event, and no doubt is kept.
const SABOTAGE = `
  create function forget() returns trigger language plpgsql as $$ begin new.status = 'rejected'; return new; end $$;
  create trigger forget before update on ledger.calls for each row when (new.status = 'unknown') execute function forget();
  create function lose() returns trigger language plpgsql as $$ begin return null; end $$;
  create trigger lose before insert on site.outbox for each row
    when (new.payload like '%"state":{"state":"fetchinfo"}%') execute function lose();
  create function trust() returns trigger language plpgsql as $$
    begin new.bmc_doubt = null; new.nvos_doubt = null; return new; end $$;
  create trigger trust before update on site.identities for each row execute function trust()`;

test.concurrent("a short seeded run breaks no guarantee", SETTLING, async () => {
  const short = [...FAULTS.filter(({ name }) => !name.includes("for long")), { ...swappedAddresses(), weight: 25 }];
  // Under faults a slow machine may refuse every hold, so one job runs before the first of them.
  let firstJob: Promise<void> | undefined;
  async function untilJobHasRun({ client }) {
    const isHeld = async () => (await Array.fromAsync(listHolds(client))).length > 0;
    await vi.waitUntil(isHeld, { timeout: 300_000, interval: 100 });
    await vi.waitUntil(async () => !(await isHeld()), { timeout: 300_000, interval: 100 });
  }
  const faults = short.map((fault) => ({
    ...fault,
    async strike(target) {
      firstJob ??= untilJobHasRun(target.running);
      await firstJob;
      return fault.strike(target);
    },
  }));
  const { violations, figures } = await runFaults({ seed: 1, racks: 3, count: 25, faults });
  expect(violations).toEqual([]);
  expect(figures.transitions).toBeGreaterThan(27 * 11);
  expect(figures.holds.given).toBeGreaterThan(0);
  expect(Math.min(figures.passwords.nvos, figures.passwords.bmc)).toBeGreaterThanOrEqual(18);
});

test.concurrent(
  "I the checker finds a vault that forgets new passwords, and a password that shows",
  SETTLING,
  async () => {
    async function strike({ running, simulator }) {
      const { switches, rotation } = running.client;
      const patiently = { timeout: 300_000, interval: 250 };
      await vi.waitUntil(async () => (await switches.getSiteStatus({})).usable === 9, patiently);
      const database = new pg.Client({ connectionString: (await running.describe()).database });
      await database.connect();
      try {
        await database.query("create temporary table old as select * from vault.secrets");
        for (const family of ["nvos", "bmc"]) await rotation.rotatePassword(RotatePasswordRequest.create({ family }));
        const isDone = async () =>
          (await rotation.getRotationStatus({ family: "" })).families.every(({ complete }) => complete);
        await vi.waitUntil(isDone, patiently);
        const [{ spec, nvosPassword }] = await simulator.listSwitches();
        const own = `path like '%${spec.bmcMac.toUpperCase()}%'`;
        await database.query(`
        delete from vault.secrets where ${own};
        insert into vault.secrets select * from old where ${own};
        create table site.careless as select encode('login:${nvosPassword}', 'base64')`);
      } finally {
        await database.end();
      }
      return true;
    }
    const faults = [{ name: "put back old passwords", weight: 1, strike }];
    const { violations } = await runFaults({ seed: 1, racks: 1, count: 1, faults, isQuiet: true });
    expect(violations).toEqual([
      "I: rack-01-switch-1 does not take the vault's BMC password",
      "I: rack-01-switch-1 does not take the vault's NVOS password",
      expect.stringMatching(/^leak: the password \S+ is in database/),
    ]);
  },
);

test.concurrent(
  "the checker finds a broken ledger, a broken outbox, and an identity check that is turned off",
  SETTLING,
  async () => {
    async function strike(target) {
      const { running, simulator } = target;
      const [{ spec }] = await simulator.listSwitches();
      const filter = { switches: [spec.bmcMac] };
      await simulator.injectFault({
        kind: FaultKind.REPLY_LOST,
        bmcMac: spec.bmcMac,
        rpc: "BatchSetPowerState",
        times: 1,
      });
      const restart = RequestMaintenanceRequest.create({ filter, action: MaintenanceAction.RESTART });
      const { racks, switches } = running.client;
      const isReady = async () => expect((await racks.getRack({ rackId: spec.rackId })).rack.state).toBe("Ready");
      await vi.waitFor(isReady, { timeout: 120_000, interval: 250 });
      const { id } = (await switches.requestMaintenance(restart)).results[0].operation;
      await waitForOperations(running.client, [id]);
      // The site shows no doubt, so there is none to wait for.
      return swappedAddresses(async () => true).strike(target);
    }
    async function prepare(running) {
      const database = new pg.Client({ connectionString: (await running.describe()).database });
      await database.connect();
      await database.query(SABOTAGE).finally(() => database.end());
    }
    const faults = [{ name: "lose the reply to a restart", weight: 1, strike }];
    const { violations } = await runFaults({ seed: 1, racks: 1, count: 1, faults, prepare, isQuiet: true });
    expect(violations).toContainEqual(expect.stringMatching(/^A: rack-01-switch-1 got \d+ restarts/));
    expect(violations).toContainEqual(expect.stringMatching(/^G: \S+ got ForceRestart for /));
    expect(violations).toContainEqual(expect.stringMatching(/^B: the stream has V9-.* where the history has V8-/));
  },
);

test.concurrent("X43 the checker finds holds that are given and not kept", SETTLING, async () => {
  const database = Promise.withResolvers();
  async function prepare(running) {
    const client = new pg.Client({ connectionString: (await running.describe()).database });
    await client.connect();
    await client.query(`
      create function lose() returns trigger language plpgsql as $$ begin return null; end $$;
      create trigger lose before insert on site.holds for each row execute function lose()`);
    database.resolve(client);
  }
  // Each of these jobs asks for a restart or an upgrade of its own rack, which by then is Ready.
  async function strike() {
    const client = await database.promise;
    const jobs = `select from audit.entries where method like '%TakeHolds' and result = 'OK'
      and at > (select ended_at from site.operations where kind = 'rack-ingestion')`;
    const haveRun = async () => (await client.query(jobs)).rowCount >= 4;
    await vi.waitUntil(haveRun, { timeout: 300_000, interval: 500 }).finally(() => client.end());
    return true;
  }
  const faults = [{ name: "wait for jobs", weight: 1, strike }];
  const { violations } = await runFaults({ seed: 1, racks: 1, count: 1, faults, prepare });
  expect(violations).toContainEqual(
    expect.stringMatching(/^H: the count of \w+ rose on \S+ while job-\d+ held rack-01/),
  );
});
