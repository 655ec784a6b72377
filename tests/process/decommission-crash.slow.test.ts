// Each kill finds a switch held at every point of decommissioning, so three kills cover them all.
// A trigger holds a switch between calls, by refusing its commits. A simulator's fault holds it inside a call.
import { listSwitches } from "@signalbox/client";
import { Resolution, SwitchFilter } from "@signalbox/proto/api";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { simulatedSite } from "@signalbox/testing/site";
import pg from "pg";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { BRING_UP_ONLY, historyOf, switchesOf } from "./site.fixture.ts";

/** Each step, with the simulator's count of what it does to the switch. */
const STEPS = {
  SuppressingSiteExplorer: undefined,
  FactoryResetNvos: "nvosResets",
  WaitingForNvosFactoryReset: undefined,
  SuppressingNvosDhcp: undefined,
  RebootingSwitch: "restarts",
  WaitingForNvosDhcpAcknowledgement: undefined,
  SuppressingBmcDhcp: undefined,
  FactoryResetBmc: "bmcResets",
  WaitingForBmcDhcpAcknowledgement: undefined,
  DeletingManagedCredentials: undefined,
};
const labelOf = (step) => (step === "Ready" ? step : `Decommissioning/${step}`);
const DONE = labelOf("Decommissioned");

const RMS = { step: "FactoryResetNvos", sender: "component-manager" };
const RESTART = { step: "RebootingSwitch", sender: "bmc-gateway" };
const BMC_RESET = { step: "FactoryResetBmc", sender: "bmc-gateway" };
const jobKind = JobKind.FACTORY_RESET;

/** Before a step, no call can be sent. After it, the call has its answer, and the transition is not committed. */
const BETWEEN_CALLS = [
  { step: "Ready", when: "after" },
  ...Object.keys(STEPS).flatMap((step) => ["before", "after"].map((when) => ({ step, when }))),
];
const INSIDE_CALLS = [
  { ...RMS, when: "before", fault: { kind: FaultKind.CALL_HANGS, jobKind } },
  { ...RMS, when: "after", fault: { kind: FaultKind.REPLY_HANGS, jobKind } },
  { step: "WaitingForNvosFactoryReset", when: "before", fault: { kind: FaultKind.JOB_STUCK, jobKind } },
  { ...RESTART, when: "before", fault: { kind: FaultKind.BMC_HANGS, rpc: "ComputerSystem.Reset" } },
  { ...RESTART, when: "after", fault: { kind: FaultKind.BMC_REPLY_HANGS, rpc: "ComputerSystem.Reset" } },
  { ...BMC_RESET, when: "before", fault: { kind: FaultKind.BMC_HANGS, rpc: "Manager.ResetToDefaults" } },
  { ...BMC_RESET, when: "after", fault: { kind: FaultKind.BMC_REPLY_HANGS, rpc: "Manager.ResetToDefaults" } },
];
const POINTS = [...BETWEEN_CALLS, ...INSIDE_CALLS];
const VICTIMS = ["component-manager", "bmc-gateway", "switch-controller"];

// Only a new state or a new key is refused. Timers are claimed in one statement, which one refused row would fail.
const HOLDING = `
  create table public.holds (id text primary key, step text, is_before boolean);
  create function public.hold() returns trigger language plpgsql security definer as $$ begin
    if exists (
      select from public.holds
      where id = old.id and step = coalesce(old.state #>> '{decommissioning_state,state}', old.state ->> 'state')
        and (new.state::text <> old.state::text or is_before and new.call_key <> coalesce(old.call_key, ''))
    ) then raise check_violation; end if;
    return new;
  end $$;
  create trigger hold before update on site.switches for each row execute function public.hold()`;

const racks = Math.ceil((POINTS.length * VICTIMS.length) / 9);
// An intent's outcome becomes unknown when its call would have timed out.
const signalbox = { backend: { call_timeout: "8s" }, bmc: { timeout: "8s" }, dhcp: { prefixes: ["127.0.0.0/8"] } };
const site = await simulatedSite({ racks, overrides: { ...BRING_UP_ONLY, signalbox } });
afterAll(() => site[Symbol.asyncDispose]());
const { simulator } = site;
const running = await site.up();
const { switches: api } = running.client;
const { api: dhcpApi, database } = await running.describe();
const db = new pg.Client(database);
afterAll(() => db.end());
afterEach(() => simulator.clearFaults());

let unused = [];

beforeAll(async () => {
  await db.connect();
  await db.query(HOLDING);
  await simulator.configure({ dhcpApi });
  await site.importRacks();
  const isUp = async () => (await api.getSiteStatus({})).usable === racks * 9;
  await vi.waitUntil(isUp, { timeout: 100_000, interval: 250 });
  unused = await switchesOf(running);
});

const idsOf = (some) => some.map(({ id }) => id);

/** These switches as the API and the simulator have them now. */
async function observe(some) {
  const shown = await Array.fromAsync(listSwitches(running.client, { switches: idsOf(some) }));
  const devices = await simulator.listSwitches();
  return some.map((one) => {
    const { state, attention, explanation } = shown.find(({ id }) => id === one.id);
    const device = devices.find(({ spec }) => spec.bmcMac.toUpperCase() === one.bmcMac);
    return { ...one, state, attention, explanation, device };
  });
}

/** Waits until `isSo` holds of each, and otherwise names the points of those for which it does not. */
async function untilEach(some, isSo) {
  async function exceptions() {
    const others = (await observe(some)).filter((one) => !isSo(one));
    return others.map(({ name, explanation }) => `${name}: ${explanation.summary}`);
  }
  await expect.poll(exceptions, { interval: 250, timeout: 90_000 }).toEqual([]);
}

function isAtItsPoint({ state, step, when, device }) {
  return state === labelOf(step) && (!STEPS[step] || device[STEPS[step]] === (when === "after" ? 1 : 0));
}

/** Also ends the pause that refused commits have made the controller take. */
function release(some) {
  return db.query(
    `with released as (delete from public.holds where id = any($1))
    update site.switches set due_at = now(), revision = revision + 1 where id = any($1)`,
    [idsOf(some)],
  );
}

/** A switch can also need an operator for an alert, such as a sensor that was slow to answer, while its step goes on. */
const isUnresolved = ({ attention }) => attention === "manual";

async function expectOnlyCutCallsToWait(caught) {
  await untilEach(caught, (one) => one.state === DONE || isUnresolved(one));
  for (const { name, state, device, sender, victim, explanation } of await observe(caught)) {
    expect(Math.max(device.nvosResets, device.restarts, device.bmcResets), name).toBeLessThanOrEqual(1);
    if (sender === victim) expect(explanation.summary, name).toMatch(/outcome of .* is unknown/);
    if (!sender) expect(state, name).toBe(DONE);
  }
}

/** Resolves each by what its switch shows. Every reset and restart must then have happened exactly once. */
async function resolveAndFinish(caught) {
  await expect
    .poll(
      async () => {
        const left = (await observe(caught)).filter(({ state }) => state !== DONE);
        for (const { id, state, device } of left.filter(isUnresolved)) {
          const count = STEPS[state.split("/")[1]] ?? "nvosResets";
          const resolution = device[count] ? Resolution.HAPPENED : Resolution.AGAIN;
          await api.resolveSwitch({ switch: id, resolution, early: false });
        }
        return left.map(({ name, explanation }) => `${name}: ${explanation.summary}`);
      },
      { interval: 250, timeout: 90_000 },
    )
    .toEqual([]);

  // The imported logins stay with the expected switch.
  const { rows: secrets } = await db.query("select path from vault.secrets where path not like 'signalbox/expected/%'");
  const pathsOf = ({ bmcMac }) => secrets.filter(({ path }) => path.includes(bmcMac));
  expect(pathsOf(unused[0])).toHaveLength(2);
  for (const one of await observe(caught)) {
    expect(one.device, one.name).toMatchObject({ nvosResets: 1, restarts: 1, bmcResets: 1 });
    expect(one.device.jobsSubmitted.factoryReset, one.name).toBe(1);
    expect(pathsOf(one), one.name).toEqual([]);
  }
  // So a step that is added to the machine must be added here.
  const path = (await historyOf(running, caught[0])).map(({ state }) => state);
  expect(path.slice(path.indexOf("Ready") + 1)).toEqual([...Object.keys(STEPS).map(labelOf), DONE]);
}

test.for(VICTIMS)(
  "S31 S58 to S73 X06: %s is killed before and after every step, and inside every call",
  async (victim) => {
    const all = POINTS.map((point) => {
      const { id, bmcMac } = unused.pop();
      const name = `${victim} killed ${point.when} ${point.step}${point.fault ? ", inside the call" : ""}`;
      return { ...point, id, bmcMac, name, victim };
    });
    const [between, inside] = [all.filter(({ fault }) => !fault), all.filter(({ fault }) => fault)];

    // Calls time out, so those that are to be caught wait before their step, and are all sent at the last moment.
    const parked = all.map((one) => (one.fault ? { ...one, when: "before" } : one));
    for (const { id, step, when, fault, bmcMac } of parked) {
      await db.query("insert into public.holds values ($1, lower($2), $3)", [id, step, when === "before"]);
      if (fault) await simulator.injectFault({ ...fault, bmcMac });
    }
    await api.decommissionSwitches({ filter: SwitchFilter.create({ switches: idsOf(all) }), dryRun: false });
    await untilEach(parked, isAtItsPoint);
    await release(inside);
    await expect.poll(async () => (await simulator.listFaults()).filter(({ hits }) => hits === 0)).toEqual([]);

    const replaced = running.replace(victim, "SIGKILL");
    await expect.poll(async () => (await running.describe()).pids[victim]).toEqual([]);
    await simulator.clearFaults();
    await replaced;
    await release(between);
    await untilEach(
      all.filter(({ sender }) => !sender),
      ({ state }) => state === DONE,
    );
    await expectOnlyCutCallsToWait(all);
    await resolveAndFinish(all);
  },
);
