import { randomUUID } from "node:crypto";
import { isolatingFailures } from "@signalbox/batch";
import { parseVersion, versionTime } from "@signalbox/model";
import {
  type Database,
  editSwitches,
  findOperations,
  inTransaction,
  isRowError,
  lockSwitches,
  openOperations,
  timersOf,
} from "@signalbox/store";
import { switches } from "@signalbox/store/site";
import { startServers, type TestServers } from "@signalbox/testing";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { create, eventsOf, move, read } from "./commit.fixture.ts";
import { commitSwitchWrites } from "./commit.ts";
import { loadSwitchSnapshots } from "./load.ts";

let servers: TestServers;
let db: Database;
beforeAll(async () => {
  servers = await startServers();
  db = servers.db;
});
afterAll(() => servers.stop());

const CREATED = { state: "created" };
const FETCH_INFO = { state: "fetchinfo" };
const historyOf = async (id: string) =>
  (await db.execute(sql`select state, version, phase from site.switch_history where switch_id = ${id} order by id`))
    .rows;
const operationOf = async (id: string) => (await findOperations(db, { targets: [id] }))[0];
const request = (target: string) =>
  openOperations(db, [
    { id: randomUUID(), target, slot: "maintenance", kind: "restart", requester: "ops", state: "pending" },
  ]);
const everythingOf = (id: string) => Promise.all([read(db, id), historyOf(id), eventsOf(db, id), operationOf(id)]);
const SUCCEEDED = { operations: [{ slot: "maintenance", state: "succeeded" }] };

test("S01 a new switch is Created and named after its id, and creating it again changes nothing", async () => {
  const record = await create(db, "new");
  expect(record).toMatchObject({ name: "new", state: CREATED, phase: "Pending", isPrimary: false });
  expect(await create(db, "new")).toEqual(record);
  expect(await historyOf("new")).toMatchObject([{ state: CREATED, version: expect.stringMatching(/^V1-T\d{16}$/) }]);
  expect(await eventsOf(db, "new")).toMatchObject([{ state: CREATED, previous_state: null, usable: false }]);
});

test("a transition commits its state, history, effects and event together, and restarts the state's clock", async () => {
  const before = await create(db, "moves");
  await request("moves");
  const [{ record }] = await commitSwitchWrites(db, [move(before, FETCH_INFO, SUCCEEDED)]);

  const [stored, history, events, operation] = await everythingOf("moves");
  expect(stored).toEqual(record);
  expect(parseVersion(stored.stateVersion).counter).toBe(2);
  expect(stored.slaEndsAt - versionTime(stored.stateVersion)).toBe(5 * 60_000);
  expect(history.map(({ state }) => state)).toEqual([CREATED, FETCH_INFO]);
  expect(operation.state).toBe("succeeded");
  expect(events[1]).toEqual({
    switch_id: "moves",
    switch_name: "moves",
    rack_id: "r1",
    timestamp: expect.stringMatching(/^[\d-]+T[\d:]+\.\d{6}Z$/),
    version: stored.stateVersion,
    state: FETCH_INFO,
    previous_state: CREATED,
    phase: "Pending",
    usable: false,
  });
});

test("a pass that stays put bumps the revision, and leaves version, clock, history and events alone", async () => {
  const before = await create(db, "stays");
  await commitSwitchWrites(db, [move(before, CREATED, { moved: false })]);
  const [stored, history, events] = await everythingOf("stays");
  expect(stored).toEqual({ ...before, revision: before.revision + 1 });
  expect([history.length, events.length]).toEqual([1, 1]);
});

test("a write to a switch that has changed since it was loaded is dropped whole, and its batch goes on", async () => {
  const [stale, fresh] = [await create(db, "stale"), await create(db, "fresh")];
  await request("stale");
  await editSwitches(db, [{ id: "stale" }]);
  const untouched = await everythingOf("stale");

  const results = await commitSwitchWrites(db, [
    move(stale, FETCH_INFO, SUCCEEDED),
    move(stale, CREATED, { after: "removed" }),
    move(fresh, FETCH_INFO),
  ]);
  expect(results).toMatchObject(["stale", "stale", { record: { state: FETCH_INFO } }]);
  expect(await everythingOf("stale")).toEqual(untouched);
});

test("of several writes from one revision, in one batch or in several, one holds", async () => {
  const write = move(await create(db, "contested"), FETCH_INFO);
  const results = await Promise.all([1, 2, 3].map(() => commitSwitchWrites(db, [write, write])));
  expect(results.flat().filter((result) => typeof result === "object")).toHaveLength(1);
  expect(await eventsOf(db, "contested")).toHaveLength(2);
});

test("a row that another writer holds does not hold up its batch", async () => {
  const writes = [move(await create(db, "held"), FETCH_INFO), move(await create(db, "free"), FETCH_INFO)];
  await inTransaction(db, async (tx) => {
    await lockSwitches(tx, ["held"]);
    expect(await commitSwitchWrites(db, writes)).toMatchObject(["locked", { record: { id: "free" } }]);
  });
});

test.each([
  ["nul", "\0"],
  ["surrogate", "\uD83D"],
])("a row that PostgreSQL refuses (%s) fails alone", async (name, cause) => {
  const [first, bad, last] = await Promise.all([1, 2, 3].map((index) => create(db, `${name}-${index}`)));
  const commit = isolatingFailures((writes) => commitSwitchWrites(db, writes), isRowError);
  const results = await commit([move(first, FETCH_INFO), move(bad, { state: "error", cause }), move(last, FETCH_INFO)]);
  expect(results.map((result) => result instanceof Error)).toEqual([false, true, false]);
  const events = await Promise.all([first, bad, last].map(({ id }) => eventsOf(db, id)));
  expect(events.map(({ length }) => length)).toEqual([2, 1, 2]);
});

test("a state that this version does not know is loaded with the others", async () => {
  await Promise.all([create(db, "garbled"), create(db, "legible")]);
  await db.execute(sql`update site.switches set state = '{"state":"levitating"}' where id = 'garbled'`);
  const [garbled, absent, legible] = await loadSwitchSnapshots(db, ["garbled", "absent", "legible"]);
  expect(garbled).toMatchObject({ record: { state: { state: "unrecognized" } } });
  expect(absent).toBeUndefined();
  expect(legible).toMatchObject({ record: { id: "legible" }, expected: null, ports: [] });
});

test("S75 the final delete removes the row, keeps the history, fails open operations and is published", async () => {
  const before = await create(db, "gone");
  await request("gone");
  expect(await commitSwitchWrites(db, [move(before, CREATED, { after: "removed" })])).toEqual(["removed"]);
  const [stored, history, events, operation] = await everythingOf("gone");
  expect(stored).toBeUndefined();
  expect(history).toHaveLength(1);
  expect(operation.state).toBe("failed");
  expect(events[1]).toMatchObject({ removed: true, usable: false, version: expect.stringMatching(/^V2-/) });
});

test("the history keeps the newest 250 states, those of an earlier life of the switch included", async () => {
  const counters = async () => (await historyOf("busy")).map(({ version }) => parseVersion(version).counter);
  const rowCount = async () =>
    (await db.execute(sql`select from site.switch_history where switch_id = 'busy'`)).rowCount;
  let record = await create(db, "busy");
  for (let moves = 0; moves < 251; moves++) [{ record }] = await commitSwitchWrites(db, [move(record, FETCH_INFO)]);
  const kept = Array.from({ length: 250 }, (_, index) => index + 3);
  expect([await counters(), await rowCount()]).toEqual([kept, 250]);

  await commitSwitchWrites(db, [move(record, CREATED, { after: "removed" })]);
  await commitSwitchWrites(db, [move(await create(db, "busy"), FETCH_INFO)]);
  // The rows are trimmed when the new life begins, and the API reads only the newest 250.
  expect(await counters()).toEqual([...kept.slice(1), 1, 2]);
});

test("a due timer is claimed by one replica, and comes due again when the claim has run out", async () => {
  const { claim } = timersOf(db, switches, switches.id);
  await claim(1_000, 600_000);
  const ids = ["due-1", "due-2", "due-3", "due-4"];
  for (const id of ids) await create(db, id);
  await commitSwitchWrites(db, [move(await create(db, "later"), FETCH_INFO, { dueInMs: 300_000 })]);

  const lapsed = await claim(1, 0);
  expect(lapsed.ids).toEqual(["due-1"]);
  expect(Math.round(lapsed.nextInMs / 100_000)).toBe(3);
  const claims = await Promise.all([1, 2, 3].map(() => claim(2, 600_000)));
  expect(claims.flatMap((claimed) => claimed.ids).toSorted()).toEqual(ids);
});
