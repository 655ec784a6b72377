import { randomUUID } from "node:crypto";
import { OWN_SOURCES, withoutSource, withReport } from "@signalbox/model";
import { afterAll, expect, test } from "vitest";
import { anAlert, aReport, detectors } from "../../model/src/health.fixture.ts";
import { startServers } from "../../testing/src/index.ts";
import { inTransaction } from "./database.ts";
import { confirmProbes, editHealth, healthEvents, recordProbes } from "./health.ts";
import { readHealthHistories } from "./health-history.ts";
import { readHealth, readHealthFacts } from "./health-reads.ts";
import { lockRacks, removeRacks } from "./racks.ts";
import { lockSwitches } from "./switch-rows.ts";
import { createSwitches, removeSwitches } from "./switches.ts";

const servers = await startServers();
afterAll(() => servers.stop());
const { db } = servers;
const query = async (text: string, ...values) => (await db.$client.query(text, values)).rows;

/** Each is in a rack of the same id. */
async function aSwitch() {
  const id = randomUUID();
  const found = { id, name: `name of ${id}`, description: "", labels: {}, serialNumber: id, bmcMac: null, rackId: id };
  await inTransaction(db, (tx) => createSwitches(tx, [found]));
  return id;
}

const inserting =
  (report, mode = "merge") =>
  (reports, _id, now) =>
    withReport(reports, report, mode, now);
const insert = (id: string, report, mode = "merge", kind = "switch") =>
  inTransaction(db, (tx) => editHealth(tx, kind, [id], inserting(report, mode)));
const probe = (id: string, ...reports) => inTransaction(db, (tx) => recordProbes(tx, new Map([[id, reports]])));
const remove = async (tx, id: string) => removeSwitches(tx, await lockSwitches(tx, [id]));
const reportsOf = async (id: string) => (await readHealth(db, "switch", [id])).get(id);
const factsOf = async (id: string) => (await readHealthFacts(db, "switch", [id])).get(id);
const historyOf = (id: string, kind = "switch") => readHealthHistories(db, kind, [id]);
const bmc = (readings) => detectors(OWN_SOURCES.bmcLeaks, readings);

async function eventsOf(id: string, kind = "switch") {
  const rows = await query(
    "select payload from site.outbox where subject = $1 order by id",
    `NICO.v1.${kind}.${id}.health`,
  );
  return rows.map(({ payload }) => JSON.parse(payload));
}

const LONG_AGO = "2020-01-01T00:00:00.000Z";
const age = (id: string) =>
  query(
    "update site.switch_health set confirmed = (select jsonb_object_agg(key, $2::text) from jsonb_each(confirmed)) where id = $1",
    id,
    LONG_AGO,
  );
const renewedSources = async (id: string) =>
  Object.values((await reportsOf(id)).merges)
    .flatMap((one) => (one.observed_at > LONG_AGO ? one.source : []))
    .sort();

/** Resolves once a statement waits for a lock that this transaction holds. */
async function blocksAnother(tx) {
  const [{ pid }] = (await tx.execute("select pg_backend_pid() as pid")).rows;
  await expect
    .poll(() => query("select from pg_stat_activity where $1 = any(pg_blocking_pids(pid))", pid))
    .toHaveLength(1);
}

test("H10: the history has each change of probes, and the events each change of alerts", async () => {
  const id = await aSwitch();
  const hot = (message: string) => aReport("a", [anAlert("Heat", "asic", { message })]);
  const cool = aReport("a", [], [{ id: "Heat", target: "asic" }]);
  for (const report of [cool, cool, hot("91"), hot("92")]) await insert(id, report);
  const [{ in_alert_since, message }] = (await reportsOf(id)).merges.a.alerts;
  expect([message, (await factsOf(id)).alertSince]).toEqual(["92", new Date(in_alert_since)]);
  await insert(id, cool);

  expect((await historyOf(id)).map(({ health }) => health.alerts.map((one) => one.message))).toEqual([[], ["91"], []]);
  const header = {
    switch_id: id,
    switch_name: `name of ${id}`,
    rack_id: id,
    leaking: false,
    timestamp: expect.any(String),
  };
  expect(await eventsOf(id)).toEqual([
    { ...header, version: expect.stringMatching(/^V1-/), alerts: [{ ...hot("91").alerts[0], in_alert_since }] },
    { ...header, version: expect.stringMatching(/^V2-/), alerts: [] },
  ]);
  expect((await factsOf(id)).alertSince).toBeNull();
});

test("H10: 250 entries are kept, and outlive their switch or rack", async () => {
  const id = await aSwitch();
  await query(
    "insert into site.health_history (kind, object_id, health, at) select 'switch', $1, '{}', now() from generate_series(1, 250)",
    id,
  );
  for (const kind of ["switch", "rack"]) await insert(id, aReport("a", [anAlert("Fan")]), "merge", kind);
  const closed = () =>
    query(
      "select kind, count(*)::int from site.health_history where object_id = $1 and removed_at is not null group by 1 order by 1",
      id,
    );

  await inTransaction(db, (tx) => remove(tx, id));
  expect(await closed()).toEqual([{ kind: "switch", count: 250 }]);
  await inTransaction(db, async (tx) => removeRacks(tx, await lockRacks(tx, [id])));
  expect(await closed()).toEqual([
    { kind: "rack", count: 1 },
    { kind: "switch", count: 250 },
  ]);
  expect((await historyOf(id))[0].health.alerts).toHaveLength(1);
  expect(await reportsOf(id)).toBeUndefined();
});

test.for(["__proto__", "constructor", `a,"b"'{}\\`, "NULL"])(
  "the source %s is stored, confirmed and removed",
  async (source) => {
    const id = await aSwitch();
    for (const name of [source, "other"]) await insert(id, aReport(name));
    await age(id);
    await confirmProbes(db, [id], [source, "absent"]);
    expect(await renewedSources(id)).toEqual([source]);
    await inTransaction(db, (tx) => editHealth(tx, "switch", [id], (reports) => withoutSource(reports, source)));
    expect((await factsOf(id)).confirmed).toEqual({ other: LONG_AGO });
  },
);

test("H05: a repeat renews its own source's time alone, in either mode", async () => {
  const id = await aSwitch();
  const inserts = [[aReport("a")], [aReport("b"), "replace"], [aReport("silent")]];
  for (const one of inserts) await insert(id, ...one);
  await age(id);
  await confirmProbes(db, [id], []);
  for (const one of inserts.slice(0, 2)) await insert(id, ...one);
  expect(await renewedSources(id)).toEqual(["a"]);
  expect((await reportsOf(id)).replace.observed_at > LONG_AGO).toBe(true);
});

test("H21: the tray's verdict is confirmed with its detectors, unless they allowed none", async () => {
  const id = await aSwitch();
  async function renewedAfter(readings) {
    await probe(id, bmc(readings));
    await age(id);
    await confirmProbes(db, [id], [OWN_SOURCES.bmcLeaks]);
    return renewedSources(id);
  }
  expect(await renewedAfter({ a: "dry" })).toEqual([OWN_SOURCES.bmcLeaks, OWN_SOURCES.trayLeak]);
  expect(await renewedAfter({ a: "unreadable" })).toEqual([OWN_SOURCES.bmcLeaks]);
});

test("X39: a leak keeps its time from source to source and behind a replacement, and wakes its rack", async () => {
  const id = await aSwitch();
  const wakeUps = async () =>
    (await query("delete from site.rack_wake_ups where rack_id = $1 returning id", id)).length;
  await wakeUps();
  await probe(id, bmc({ a: "wet" }));
  const { leakSince } = await factsOf(id);
  expect([leakSince, await wakeUps()]).toEqual([expect.any(Date), 1]);

  await insert(id, detectors("other", { b: "wet" }));
  await probe(id, bmc({ a: "dry" }));
  await insert(id, aReport("repair"), "replace");
  expect([await factsOf(id), await wakeUps()]).toMatchObject([{ leakSince, alertSince: null }, 0]);
  expect((await eventsOf(id)).at(-1)).toMatchObject({ alerts: [], leaking: true });

  await insert(id, aReport("other"));
  expect([await factsOf(id), await wakeUps()]).toMatchObject([{ leakSince: null }, 1]);
  expect((await eventsOf(id)).at(-1)).toMatchObject({ leaking: false });
});

test("a detector whose name PostgreSQL would refuse still raises and clears its leak", async () => {
  const id = await aSwitch();
  await probe(id, bmc({ "a\0\ud800": "wet" }));
  expect((await factsOf(id)).leakSince).not.toBeNull();
  await probe(id, bmc({ "a\0\ud800": "dry" }));
  expect((await factsOf(id)).leakSince).toBeNull();
});

test("the current event of an object is its last one, and one that had none has none", async () => {
  const [id, quiet] = [await aSwitch(), await aSwitch()];
  await insert(id, aReport("a", [anAlert("Fan")]), "merge", "rack");
  await insert(quiet, aReport("a"), "merge", "rack");
  const current = await inTransaction(db, (tx) => healthEvents(tx, "rack", [id, quiet, "unknown"]));
  expect(current).toHaveLength(1);
  expect(current.map(({ payload }) => JSON.parse(payload))).toEqual(await eventsOf(id, "rack"));
});

test("writers of the same switches, in any order, lose no report and never deadlock", async () => {
  const ids = await Promise.all(Array.from({ length: 6 }, aSwitch));
  const sources = [..."abcdefgh"];
  let tries = 0;
  await Promise.all(
    sources.map((source, n) =>
      inTransaction(db, (tx) => {
        tries++;
        return editHealth(tx, "switch", n % 2 ? ids : ids.toReversed(), inserting(aReport(source, [anAlert(source)])));
      }),
    ),
  );
  expect(tries).toBe(sources.length);
  for (const id of ids) {
    expect(Object.keys((await reportsOf(id)).merges).sort()).toEqual(sources);
    expect((await eventsOf(id)).map(({ alerts }) => alerts.length)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  }
});

test("a report that waits for a removal is dropped, and its batch is stored", async () => {
  const [gone, other] = [await aSwitch(), await aSwitch()];
  await insert(gone, aReport("a"));
  let writing: Promise<{ id: string }[]>;
  await inTransaction(db, async (tx) => {
    await remove(tx, gone);
    writing = inTransaction(db, (own) =>
      editHealth(own, "switch", [gone, other], inserting(aReport("b", [anAlert("Fan")]))),
    );
    await blocksAnother(tx);
  });
  expect((await writing).map(({ id }) => id)).toEqual([other]);
  expect([await historyOf(gone), await eventsOf(gone)]).toMatchObject([[], [{ removed: true, alerts: [] }]]);
});

test("a removal that waits for a report closes that report's history too", async () => {
  const id = await aSwitch();
  let removing: Promise<void>;
  await inTransaction(db, async (tx) => {
    await editHealth(tx, "switch", [id], inserting(aReport("a", [anAlert("Fan")])));
    removing = inTransaction(db, (own) => remove(own, id));
    await blocksAnother(tx);
  });
  await removing;
  expect(await query("select removed_at from site.health_history where object_id = $1", id)).toEqual([
    { removed_at: expect.any(Date) },
  ]);
});

test("a report does not wait for its switch's controller, nor a confirmation for a report", async () => {
  const id = await aSwitch();
  await inTransaction(db, async (tx) => {
    await lockSwitches(tx, [id]);
    expect(await insert(id, aReport("a"))).toHaveLength(1);
    await age(id);
    await editHealth(tx, "switch", [id], (reports) => reports);
    await confirmProbes(db, [id], ["a"]);
  });
  expect(await renewedSources(id)).toEqual([]);
});
