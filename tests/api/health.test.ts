import { connect, listRackHealth, listSwitchHealth } from "@signalbox/client";
import { deriveSwitchId, OWN_SOURCES } from "@signalbox/model";
import { SwitchSearchFilter } from "@signalbox/proto/forge";
import { inTransaction, recordProbes } from "@signalbox/store";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { detectors } from "../../packages/model/src/health.fixture.ts";
import { aRack, aSwitch, outcomeOf, startApi } from "./api.fixture.ts";
import { anAlert, aReport, forgeHealth } from "./health.fixture.ts";

const api = await startApi();
afterAll(api.stop);

let made = 0;
/** A new switch, alone in a new rack. */
async function aTray() {
  const n = ++made;
  const rackId = `rack-${n}`;
  await api.import([aSwitch(n, { rackId: { id: rackId } })], [aRack(rackId)]);
  const id = await api.discover(n);
  return { id, rackId, name: `switch-${n}`, ...forgeHealth(api, "Switch", id) };
}

const probe = (id: string, readings) =>
  inTransaction(api.servers.db, (tx) => recordProbes(tx, new Map([[id, [detectors(OWN_SOURCES.bmcLeaks, readings)]]])));
const healthOf = async (id: string) => (await Array.fromAsync(listSwitchHealth(api, { switches: [id] })))[0];
const dry = { successes: [{ id: "Fan" }] };

describe.for(["Switch", "Rack"] as const)("the reports of a %s", (kind) => {
  async function anObject(client = api) {
    const { id, rackId } = await aTray();
    return forgeHealth(client, kind, kind === "Switch" ? id : rackId);
  }

  test("H01 H04 H06 H08: they are inserted, listed, folded and removed", async () => {
    const one = await anObject();
    expect(await one.list()).toEqual([]);
    await one.insert(aReport("b", [anAlert("Fan", { target: "1", tenantMessage: "sorry" })]));
    await one.insert(aReport("__proto__", [], dry));
    expect((await one.status()).health).toMatchObject({
      source: `${kind.toLowerCase()}-aggregate-health`,
      successes: [{ id: "Fan" }],
      alerts: [anAlert("Fan", { target: "1", tenantMessage: "sorry", inAlertSince: expect.any(Date) })],
    });

    for (const source of ["evicted", "a"]) await one.insert(aReport(source), "Replace");
    const sources = [
      { mode: "Merge", source: "__proto__" },
      { mode: "Merge", source: "b" },
      { mode: "Replace", source: "a" },
    ];
    expect((await one.list()).map(({ mode, report }) => ({ mode, source: report.source }))).toEqual(sources);
    expect(await one.status()).toMatchObject({ health: { source: "a", alerts: [] }, healthSources: sources });

    await one.remove("a");
    expect((await one.status()).health.alerts).toHaveLength(1);
    for (const source of ["a", "constructor"])
      expect(await outcomeOf(one.remove(source))).toBe(
        `NOT_FOUND: the ${kind.toLowerCase()} has no report of "${source}"`,
      );
  });

  test("H02: the server sets the times and the name", async () => {
    const alice = connect({ address: api.address, requester: "alice" });
    onTestFinished(alice.close);
    const one = await anObject(alice);
    const started = new Date();
    const alert = anAlert("Fan", { inAlertSince: new Date(0) });
    await one.insert(aReport("a", [alert], { triggeredBy: "bob" }));
    const [{ report }] = await one.list();
    expect(report).toMatchObject({ triggeredBy: "alice", alerts: [{ inAlertSince: report.observedAt }] });
    expect(report.observedAt >= started).toBe(true);

    const observedAt = new Date("2020-01-01");
    await one.insert(aReport("a", [alert], { observedAt }));
    expect((await one.list())[0].report).toEqual({ ...report, observedAt });
  });

  test("H03: an unknown or missing object is refused", async () => {
    for (const [id, code] of [
      [deriveSwitchId("NONE", "NVIDIA"), "NOT_FOUND"],
      ["", "INVALID_ARGUMENT"],
    ]) {
      const one = forgeHealth(api, kind, id);
      for (const call of [() => one.insert(aReport("a")), () => one.remove("a"), one.list])
        expect(await outcomeOf(call())).toMatch(new RegExp(`^${code}: .*${kind.toLowerCase()}`));
    }
  });

  test("H11: the history is newest first, between two inclusive times", async () => {
    const one = await anObject();
    for (const id of ["A", "B", "C"]) await one.insert(aReport("a", [anAlert(id)]));
    const records = await one.history();
    const alerts = (found) => found.map(({ health }) => health.alerts[0].id);
    expect(alerts(records)).toEqual(["C", "B", "A"]);
    const { time } = records[1];
    expect(alerts(await one.history({ startTime: time }))).toEqual(["C", "B"]);
    expect(alerts(await one.history({ endTime: time }))).toEqual(["B", "A"]);
    expect(await outcomeOf(one.history({ startTime: time, endTime: new Date(0) }))).toBe(
      "INVALID_ARGUMENT: start_time: is after end_time",
    );
    expect(await outcomeOf(one.history({ endTime: new Date(8e15) }))).toMatch(/^INVALID_ARGUMENT: end_time/);
  });
});

const many = (length: number, rest = {}) => Array.from({ length }, (_, n) => anAlert(`P${n}`, rest));
const large = (length: number) => many(length, { message: "x".repeat(4000) });

test.for(
  [
    [undefined, ": is required"],
    [aReport(" "), ".source: is required"],
    [aReport("a\nb"), ".source: holds a line break"],
    [aReport("x".repeat(257)), ".source: is longer than 256 bytes"],
    [aReport(OWN_SOURCES.reachability), '.source: "switch-reachability-monitor" is reserved'],
    [aReport("signalbox.later"), '.source: "signalbox.later" is reserved'],
    [aReport("a", [anAlert("")]), ".alerts[0].id: is required"],
    [aReport("a", [], { successes: [{ id: "" }] }), ".successes[0].id: is required"],
    [aReport("a", [anAlert("A", { classifications: [""] })]), ".alerts[0].classifications[0]: is required"],
    [aReport("a", [anAlert("A", { message: "x".repeat(4097) })]), ".alerts[0].message: is longer than 4096 bytes"],
    [aReport("a", [], { observedAt: new Date(-1000) }), ".observed_at: is not a time from 1970 to 9999"],
    [aReport("a", many(1001)), ".alerts: has 1001 entries"],
    [aReport("a", large(33)), ": is larger than 128 KiB"],
  ].map(([report, refusal]) => [refusal, report]),
)("H03: a refusal says report%s", async ([refusal, report]) => {
  const one = forgeHealth(api, "Rack", "any");
  expect(await outcomeOf(one.insert(report))).toContain(`INVALID_ARGUMENT: health_report_entry.report${refusal}`);
});

test("H03: an entry is required, with a mode that is known", async () => {
  const rackId = { id: "any" };
  expect(await outcomeOf(api.forge.insertRackHealthReport({ rackId }))).toBe(
    "INVALID_ARGUMENT: health_report_entry: is required",
  );
  expect(await outcomeOf(forgeHealth(api, "Rack", "any").insert(aReport("a"), "UNRECOGNIZED"))).toMatch(
    /mode: is not a known/,
  );
});

test("a switch that is full refuses more, alone in its batch, and still takes repeats and our own probes", async () => {
  const [crowded, heavy] = [await aTray(), await aTray()];
  const outcomes = await Promise.all(Array.from({ length: 33 }, (_, n) => outcomeOf(crowded.insert(aReport(`s${n}`)))));
  expect(outcomes.filter((one) => one !== "OK")).toEqual([
    "RESOURCE_EXHAUSTED: the switch already has reports of 32 sources; remove one first",
  ]);
  await probe(crowded.id, { a: "wet" });
  await crowded.insert(aReport(`s${outcomes.indexOf("OK")}`, [], dry));
  expect(await crowded.list()).toHaveLength(34);

  for (const source of ["a", "b"]) await heavy.insert(aReport(source, large(30)));
  expect(await outcomeOf(heavy.insert(aReport("c", large(30))))).toMatch(/^RESOURCE_EXHAUSTED: .* larger than 256 KiB/);
  expect(await heavy.list()).toHaveLength(2);
});

test("H11: a history that is too large for one reply is refused", async () => {
  const one = await aTray();
  await api.rows(
    `insert into site.health_history (kind, object_id, health, at)
     select 'switch', $1, to_jsonb(repeat('x', 250000)), now() from generate_series(1, 135)`,
    one.id,
  );
  expect(await outcomeOf(one.history())).toMatch(/^RESOURCE_EXHAUSTED: that history is larger than 32 MiB/);
  expect(await one.history({ endTime: new Date(0) })).toEqual([]);
});

test("H09: the filter names a source, sees behind a replacement, and finds the leaks that we detect", async () => {
  const [NICO, ODD] = ["hardware-health.tray-leak-detection", `a,"b"'{}`];
  const [reported, hidden, detected, well] = [await aTray(), await aTray(), await aTray(), await aTray()];
  for (const one of [reported, hidden]) await one.insert(aReport(NICO, [anAlert("BmcLeakDetection")]));
  await hidden.insert(aReport("repair", [anAlert("Repair")]), "Replace");
  await probe(detected.id, { a: "wet" });
  await well.insert(aReport(NICO, [], dry));
  await well.insert(aReport(ODD, [anAlert("Fan")]));

  const mine = [reported, hidden, detected, well].map(({ id }) => id);
  async function found(onlyWithHealthAlert: string) {
    const { ids } = await api.forge.findSwitchIds(SwitchSearchFilter.create({ onlyWithHealthAlert }));
    return mine.filter((id) => ids.some((one) => one.id === id));
  }
  expect(await found(NICO)).toEqual([reported.id, hidden.id, detected.id]);
  expect(await found(ODD)).toEqual([well.id]);
  for (const other of ["BmcLeakDetection", "repair", ""]) expect(await found(other)).toEqual([]);
});

test("H14: an alert can take a switch's SLA flag away", async () => {
  const one = await aTray();
  await api.rows("update site.switches set sla_ends_at = '2020-01-01' where id = $1", one.id);
  const isFlagged = async () => (await one.status()).stateSla.timeInStateAboveSla;
  await one.insert(aReport("a", [anAlert("Repair")]));
  expect(await isFlagged()).toBe(true);
  await one.insert(aReport("a", [anAlert("Repair", { classifications: ["ExcludeFromStateMachineSla"] })]));
  expect(await isFlagged()).toBe(false);
  await one.insert(aReport("b"), "Replace");
  expect(await isFlagged()).toBe(true);
});

test("only an insert that changes alerts or the replacement is audited", async () => {
  const one = await aTray();
  const hot = (message: string) => aReport("heat", [anAlert("Heat", { message })]);
  const cool = aReport("heat", [], dry);
  for (const report of [cool, cool, hot("91"), hot("92"), cool]) await one.insert(report);
  for (let repeats = 0; repeats < 2; repeats++) await one.insert(cool, "Replace");
  const rows = await api.rows(
    "select request->'health_report_entry' as entry, result from audit.entries where request->'switch_id'->>'id' = $1 order by id",
    one.id,
  );
  expect(rows).toMatchObject([
    { result: "OK", entry: { mode: "Merge", report: { source: "heat", alerts: [{ id: "Heat" }] } } },
    { result: "OK", entry: { mode: "Merge", report: dry } },
    { result: "OK", entry: { mode: "Replace" } },
  ]);
});

describe("HealthService", () => {
  test("H05: a switch is unknown until something looks, and again when that falls silent", async () => {
    const one = await aTray();
    expect(await healthOf(one.id)).toMatchObject({ name: one.name, summary: { status: "unknown" }, sources: [] });
    await probe(one.id, { a: "dry" });
    expect((await api.switches.getSwitch({ switch: one.id })).switch.health.status).toBe("healthy");
    expect(await Array.fromAsync(listSwitchHealth(api, { rackId: one.rackId }, true))).toEqual([]);

    await one.insert(aReport("silent", [], { ...dry, observedAt: new Date(Date.now() - 3_600_000) }));
    const [{ summary, sources }] = await Array.fromAsync(listSwitchHealth(api, { rackId: one.rackId }, true));
    expect(summary).toMatchObject({ status: "unknown", staleSources: ["silent"] });
    expect(
      sources.map(({ report, ageSeconds, stale, own }) => [report.source, Math.round(ageSeconds / 3600), stale, own]),
    ).toEqual([
      [OWN_SOURCES.bmcLeaks, 0, false, true],
      [OWN_SOURCES.trayLeak, 0, false, true],
      ["silent", 1, true, false],
    ]);
  });

  test("X39: a replacement hides no leak, and a person can remove one whose detector has died", async () => {
    const one = await aTray();
    const target = { switch: one.name, rackId: "" };
    for (const a of ["wet", "unreadable"]) await probe(one.id, { a });
    const { health } = await api.health.insertHealthReport({ target, report: aReport("repair"), replace: true });
    expect(health).toMatchObject({
      alerts: [],
      summary: { status: "leaking", replacedBy: "repair", since: expect.any(Date) },
    });
    const [rack] = await Array.fromAsync(listRackHealth(api, { rackIds: [one.rackId] }));
    expect(rack.summary.unhealthySwitches).toEqual([one.name]);
    expect((await api.racks.getRack({ rackId: one.rackId })).rack.health).toEqual(rack.summary);

    const removed = await api.health.removeHealthReport({ target, source: OWN_SOURCES.trayLeak });
    expect(removed.health.summary.status).toBe("unknown");
  });

  test("H10: a removed switch keeps its history, and what never existed has none", async () => {
    const one = await aTray();
    const history = (target) => api.health.getHealthHistory({ target: { switch: "", rackId: "", ...target } });
    expect(await history({ switch: one.name })).toEqual({ entries: [] });
    await one.insert(aReport("a", [anAlert("Fan")]));
    await api.forge.adminForceDeleteSwitch({
      switchId: { id: one.id },
      deleteInterfaces: false,
      deleteBmcSuppressions: false,
    });
    expect((await history({ switch: one.id })).entries).toMatchObject([{ health: { alerts: [{ id: "Fan" }] } }]);
    expect(await outcomeOf(history({ rackId: "none" }))).toBe('NOT_FOUND: there has never been a rack "none"');
    for (const target of [{}, { switch: one.id, rackId: one.rackId }])
      expect(await outcomeOf(history(target))).toBe("INVALID_ARGUMENT: target: needs either a switch or a rack_id");
  });
});
