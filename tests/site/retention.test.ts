import { randomUUID } from "node:crypto";
import { inTransaction, lockSwitches, pruneBatch, removeSwitches } from "@signalbox/store";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startSite } from "../site.fixture.ts";

const site = await startSite();
afterAll(site.stop);
const { db } = site.servers;
const [ready, busy, removed, justRemoved] = (await site.readyRack(4)).switches;
// From here on, only pruning touches the rows that a test writes.
for (const name of ["switch-controller", "site-explorer"] as const) await site.stopService(name);

const LONG_AGO = new Date("2020-01-01");
const query = async (text: string, ...values) => (await db.$client.query(text, values)).rows;
const left = async (column: string, table: string) =>
  (await query(`select distinct ${column} as value from ${table}`)).map(({ value }) => value).sort();

function insert(table: string, row: object) {
  const places = Object.keys(row).map((_, index) => `$${index + 1}`);
  return query(`insert into ${table} (${Object.keys(row)}) values (${places})`, ...Object.values(row));
}

async function operation(target: string, ended_at: Date | null, plan = {}) {
  const id = randomUUID();
  const rest = { slot: "rack", kind: "rack-maintenance", requester: "", state: "running", requested_at: LONG_AGO };
  await insert("site.operations", { id, target, ended_at, plan, ...rest });
  return id;
}

async function rollout(requester: string, ended_at: Date | null, rack: object) {
  const id = randomUUID();
  await insert("site.rollouts", { id, requester, ended_at, max_concurrent: 1, max_failures: 1, state: "running" });
  await insert("site.rollout_racks", { rollout_id: id, position: 0, rack_id: requester, plan: {}, ...rack });
}

function call(action: string, row: object = {}) {
  const waiter = { waiter_kind: "switch", waiter_id: ready.id, node_id: "planted", bmc_mac: action };
  const ended = { status: "completed", deadline: LONG_AGO, created_at: LONG_AGO };
  return insert("ledger.calls", { key: action, action, ...waiter, ...ended, ...row });
}

test("the services forget what is past its retention, and nothing that may still be asked about", async () => {
  await inTransaction(db, async (tx) => removeSwitches(tx, await lockSwitches(tx, [removed.id, justRemoved.id])));
  await query(
    "update site.switch_history set removed_at = removed_at - interval '401 days' where switch_id <> $1",
    justRemoved.id,
  );
  await insert("site.rack_history", { rack_id: "gone", state: {}, version: "V1-T1", removed_at: LONG_AGO });
  for (const [object_id, removed_at] of [
    ["gone", LONG_AGO],
    ["just gone", new Date()],
    ["here", null],
  ])
    await insert("site.health_history", { kind: "planted", object_id, health: {}, at: LONG_AGO, removed_at });

  const ended = await operation("ended", LONG_AGO, { digest: "of-ended" });
  const open = await operation("open", null, { steps: [{ digest: "of-open" }] });
  await operation("just ended", new Date());
  await rollout("ended", LONG_AGO, { state: "succeeded", operation_id: ended });
  await rollout("just ended", new Date(), { state: "succeeded" });
  await rollout("running", null, {
    state: "running",
    operation_id: await operation("unread by its rollout", LONG_AGO),
  });
  await rollout("waiting", null, { state: "waiting", plan: { firmware: { manifest: { digest: "of-rollout" } } } });
  for (const digest of ["of-ended", "of-open", "of-rollout"])
    await insert("site.manifests", { digest, body: "", used_at: LONG_AGO });
  await insert("site.manifests", { digest: "just-used", body: "" });

  await query(`update site.switches set state = '{"state": "fetchinfo"}' where id = $1`, busy.id);
  await call("of a Ready switch");
  await call("of a removed switch", { waiter_id: removed.id });
  await call("of an ended cycle", { waiter_kind: "rack", key: `${ended}/firmware/1` });
  await call("of an open cycle", { waiter_kind: "rack", key: `${open}/firmware/1` });
  await call("of a busy switch", { waiter_id: busy.id });
  await call("maybe flashing", { status: "unknown", settles_at: new Date(Date.now() + 3_600_000) });
  await call("polled", { poll_id: randomUUID() });
  await call("recent", { created_at: new Date() });

  const reset = { kind: "RESTART_SYSTEM", outcome: "completed", message: "", deadline: LONG_AGO };
  await insert("gateway.resets", { ...reset, key: "superseded", mac: "a", started_at: "2019-01-01" });
  await insert("gateway.resets", { ...reset, key: "newest", mac: "a", started_at: LONG_AGO });
  await insert("gateway.resets", { ...reset, key: "of another BMC", mac: "b", started_at: "2018-01-01" });
  await query(
    `insert into audit.entries (at, requester, via, role, method) select $1, 'old', '', '', '' from generate_series(1, 2500)`,
    LONG_AGO,
  );

  // Second replicas, which prune as they start.
  for (const name of ["component-manager", "bmc-gateway"] as const)
    onTestFinished((await site.startReplica(name)).stop);
  const remains = async () => ({
    switchHistory: await left("switch_id", "site.switch_history"),
    rackHistory: await left("rack_id", "site.rack_history"),
    healthHistory: await left("object_id", "site.health_history where kind = 'planted'"),
    operations: await left("target", "site.operations"),
    rollouts: await left("rack_id", "site.rollout_racks"),
    manifests: await left("digest", "site.manifests"),
    calls: await left("action", "ledger.calls where node_id = 'planted'"),
    resets: await left("key", "gateway.resets"),
    audit: await left("requester = 'old'", "audit.entries"),
  });
  await expect.poll(remains).toEqual({
    switchHistory: [ready.id, busy.id, justRemoved.id].sort(),
    rackHistory: ["rack-01"],
    healthHistory: ["here", "just gone"],
    operations: ["just ended", "open", "unread by its rollout"],
    rollouts: ["just ended", "running", "waiting"],
    manifests: ["just-used", "of-open", "of-rollout"],
    calls: ["maybe flashing", "of a busy switch", "of an open cycle", "polled", "recent"],
    resets: ["newest", "of another BMC"],
    audit: [false],
  });
});

test("a batch is bounded, and does not wait for the rows that another replica has in hand", async () => {
  await query(
    `insert into audit.entries (at, requester, via, role, method) select $1, 'old', '', '', '' from generate_series(1, 1500)`,
    LONG_AGO,
  );
  const old = async () => (await query("select from audit.entries where requester = 'old'")).length;
  await inTransaction(db, async (tx) => {
    expect(await pruneBatch(tx, "audit", 1)).toBe(true);
    expect(await pruneBatch(db, "audit", 1)).toBe(false);
    expect(await old()).toBe(1000);
  });
  expect(await old()).toBe(0);
});
