import { randomUUID } from "node:crypto";
import { callClient } from "@signalbox/bus";
import { connect } from "@signalbox/client";
import { MaintenanceAction as Action, OperationState as State } from "@signalbox/proto/api";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { expect, onTestFinished, test } from "vitest";
import { eventually, type TestSwitch } from "../site.fixture.ts";
import { operateSite } from "./operator.fixture.ts";

const site = await operateSite();
const { api, sim, until, device, ask, rows } = site;
const components = callClient(site.servers.bus);

const restartUnder = async (key: string, { id }: TestSwitch) =>
  (await components.submit({ key, switchIds: [id], action: { kind: "power", action: "restart" } }))[id];

async function announcedKey({ id }: TestSwitch): Promise<string> {
  const read = () => rows("select call_key as key from site.switches where id = $1", id);
  await eventually(read, [{ key: expect.any(String) }]);
  return (await read())[0].key;
}

test("a late answer is kept for its caller, and the same key never dispatches again", async () => {
  const one = await site.readySwitch();
  await sim.injectFault({ kind: FaultKind.REPLY_HANGS, bmcMac: one.mac });
  const { operation } = await ask(one, Action.RESTART);
  const key = await announcedKey(one);
  expect(await restartUnder(key, one)).toMatchObject({ outcome: "in_flight" });
  await until(one, { explanation: { summary: expect.stringContaining("has no answer yet") } });
  await expect(site.cancel(operation)).rejects.toThrow("too late");
  expect(await ask(one, Action.RESTART, { direct: true })).toMatchObject({
    code: "claimed",
    blocker: { operationId: operation.id },
  });

  await site.cure(one);
  await site.succeeds(operation);
  const repeats = await Promise.all([1, 2, 3].map(() => restartUnder(key, one)));
  expect(repeats).toMatchObject(Array(3).fill({ outcome: "completed" }));
  expect((await device(one)).restarts).toBe(1);
});

test("a call that stalls between its intent and the backend is not sent under that intent", async () => {
  const one = await site.readySwitch();
  await rows(`
    create table public.intents (status text);
    grant all on public.intents to public;
    create function public.stall() returns trigger language plpgsql as $$ begin
      if not exists (select from public.intents) then perform pg_sleep(5.1); end if;
      insert into public.intents values (new.status);
      return new;
    end $$;
    create trigger stall after insert or update on ledger.calls for each row
      when (new.node_id = '${one.id}') execute function public.stall()`);
  await site.succeeds((await ask(one, Action.RESTART)).operation);
  const statuses = (await rows("select status from public.intents")).map(({ status }) => status);
  expect(statuses).toEqual(["in_flight", "rejected", "in_flight", "completed"]);
  expect((await device(one)).restarts).toBe(1);
});

test("a key that the controller has not committed, as a stale replica's would be, sends nothing", async () => {
  const one = await site.readySwitch();
  expect(await restartUnder(`${one.id}/stale`, one)).toMatchObject({ outcome: "rejected" });
  expect((await device(one)).restarts).toBe(0);
});

test("a caller cannot pass a password off as a download token", async () => {
  const action = { kind: "power", action: "restart" };
  const tokenPath = "machines/bmc/site/root";
  expect(await components.submit({ key: randomUUID(), switchIds: ["any"], action, tokenPath })).toEqual({
    any: { outcome: "incomplete", message: `${tokenPath} is not the path of an access token` },
  });
});

test("an operator acts while a slow step is running: the pause stands, and the answer is used afterwards", async () => {
  const one = await site.readySwitch();
  await sim.injectFault({ kind: FaultKind.REPLY_HANGS, bmcMac: one.mac });
  const { operation } = await ask(one, Action.RESTART);
  await eventually(() => device(one), { restarts: 1 });
  expect((await site.pause(one)).inFlight).toBe("a restart call");
  await site.cure(one);
  await eventually(
    () => rows("select status from ledger.calls where node_id = $1 and action = 'restart'", one.id),
    [{ status: "completed" }],
  );
  expect(await site.show(one)).toMatchObject({ state: "Maintenance/Reset", pause: { by: "tester" } });

  await site.unpause(one);
  await site.succeeds(operation);
  expect((await device(one)).restarts).toBe(1);
});

test("X08: an intent whose sender died is in flight until its deadline, and then an unknown outcome that frees the switch", async () => {
  const one = await site.readySwitch();
  await site.stopService("switch-controller");
  const { operation } = await ask(one, Action.RESTART);
  await site.stopService("component-manager");
  await site.startService("switch-controller");
  const key = await announcedKey(one);
  await rows(
    `insert into ledger.calls (key, bmc_mac, node_id, action, waiter_kind, waiter_id, status, deadline)
     values ($1, $2, $3, 'restart', 'switch', $3, 'in_flight', now() + '1h')`,
    key,
    one.mac,
    one.id,
  );
  await site.startService("component-manager", { listen: api.address });
  await until(one, { explanation: { summary: expect.stringContaining("has no answer yet") } });

  await rows("update ledger.calls set deadline = now() where key = $1", key);
  expect(await site.fails(operation)).toMatch(/outcome of restart is unknown.*stopped before it had an answer/);
  expect((await device(one)).restarts).toBe(0);
  await site.succeeds((await ask(one, Action.RESTART)).operation);
});

test("a direct request whose sender died before the intent ends as not sent", async () => {
  const one = await site.readySwitch();
  const id = randomUUID();
  const plan = { bmcMac: one.mac, steps: [{ kind: "power", action: "restart" }], at: 0, refusals: 0, secrets: [] };
  await rows(
    `insert into site.operations (id, target, slot, kind, requester, state, plan, due_at, requested_at)
     values ($1, $2, 'direct', 'restart', 'tester', 'running', $3, now(), now() - interval '2 minutes')`,
    id,
    one.id,
    plan,
  );
  expect(await site.fails({ id })).toMatch(/^the restart call was not sent/);
  expect((await device(one)).restarts).toBe(0);
});

test("a direct forced power-off does not queue behind calls that hang", async () => {
  const [hung, leaking] = (await site.readyRack(2)).switches;
  await site.reconfigure("component-manager", {
    switch_state_controller: { controller: { max_concurrency: 1 } },
    signalbox: { backend: { call_timeout: "10m" } },
  });
  await site.during({ kind: FaultKind.REPLY_HANGS, bmcMac: hung.mac }, async () => {
    await eventually(() => ask(hung, Action.POWER_OFF), { refusal: "" });
    await eventually(() => device(hung), { powerOn: false });
    await site.succeeds((await ask(leaking, Action.POWER_OFF, { direct: true })).operation);
  });
  expect((await device(leaking)).powerOn).toBe(false);
});

test("X14: a call that is never answered ends at its deadline, as an unknown outcome", async () => {
  const one = await site.readySwitch();
  await site.reconfigure("component-manager", { signalbox: { backend: { call_timeout: "1s" } } });
  await site.during({ kind: FaultKind.CALL_HANGS, bmcMac: one.mac }, async () => {
    await eventually(() => ask(one, Action.RESTART), { refusal: "" });
    const [operation] = await site.operationsOf(one.id);
    expect(await site.fails(operation)).toMatch(/outcome of restart is unknown.*RMS did not answer in time/);
  });
});

test("two replicas handle one switch: each step runs once, one request is joined, and one call gets the claim", async () => {
  const replicas = [await site.startReplica("component-manager"), await site.startReplica("switch-controller")];
  for (const { stop } of replicas) onTestFinished(stop);
  const other = connect({ address: replicas[0].addresses.api });
  using _ = { [Symbol.dispose]: other.close };
  const { switches } = await site.readyRack(8);
  const throughBoth = async (action: Action, direct: boolean) => {
    const request = { filter: site.filter(...switches), action, direct, dryRun: false };
    const replies = await Promise.all([api, other].map((client) => client.switches.requestMaintenance(request)));
    return replies.flatMap(({ results }) => results);
  };

  for (const one of switches) await site.holdJobs(one, JobKind.CERTIFICATE);
  const direct = (await throughBoth(Action.CERTIFICATE, true)).filter(({ operation }) => operation);
  expect(direct.map(({ switchId }) => switchId).sort()).toEqual(switches.map(({ id }) => id).sort());
  const restarts = await throughBoth(Action.RESTART, false);
  expect(new Set(restarts.map(({ operation }) => operation?.id)).size).toBe(switches.length);

  await sim.clearFaults();
  for (const { operation } of [...direct, ...restarts])
    expect((await site.ended(operation))?.state).toBe(State.SUCCEEDED);
  for (const one of switches) {
    expect(await device(one)).toMatchObject({ restarts: 1, jobsSubmitted: { disableMtls: 1, certificate: 2 } });
    expect(await site.history(one)).toHaveLength(13);
  }
});
