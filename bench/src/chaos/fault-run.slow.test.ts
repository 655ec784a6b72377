import { waitForOperations } from "@signalbox/client";
import { MaintenanceAction, RequestMaintenanceRequest } from "@signalbox/proto/api";
import { FaultKind } from "@signalbox/simulator";
import pg from "pg";
import { expect, test, vi } from "vitest";
import { runFaults } from "./fault-run.ts";
import { FAULTS } from "./faults.ts";

const SETTLING = { timeout: 420_000 };

// The ledger takes an unknown outcome for a rejection, and the outbox loses one kind of event.
const SABOTAGE = `
  create function forget() returns trigger language plpgsql as $$ begin new.status = 'rejected'; return new; end $$;
  create trigger forget before update on ledger.calls for each row when (new.status = 'unknown') execute function forget();
  create function lose() returns trigger language plpgsql as $$ begin return null; end $$;
  create trigger lose before insert on site.outbox for each row
    when (new.payload like '%"state":{"state":"fetchinfo"}%') execute function lose()`;

test.concurrent("a short seeded run breaks no guarantee", SETTLING, async () => {
  const faults = FAULTS.filter(({ name }) => !name.includes("for long"));
  const { violations, figures } = await runFaults({ seed: 1, racks: 3, count: 25, faults });
  expect(violations).toEqual([]);
  expect(figures.transitions).toBeGreaterThan(27 * 11);
});

test.concurrent("the checker finds a broken ledger, and a broken outbox", SETTLING, async () => {
  async function strike({ running, simulator }) {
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
    return true;
  }
  async function prepare(running) {
    const database = new pg.Client({ connectionString: (await running.describe()).database });
    await database.connect();
    await database.query(SABOTAGE).finally(() => database.end());
  }
  const faults = [{ name: "lose the reply to a restart", weight: 1, strike }];
  const { violations } = await runFaults({ seed: 1, racks: 1, count: 1, faults, prepare, isQuiet: true });
  expect(violations).toContainEqual(expect.stringMatching(/^A: rack-01-switch-1 got \d+ restarts/));
  expect(violations).toContainEqual(expect.stringMatching(/^B: the stream has V9-.* where the history has V8-/));
});
