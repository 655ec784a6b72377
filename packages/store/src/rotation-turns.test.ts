import { randomUUID } from "node:crypto";
import { blankRotation, withFailure, withStaged } from "@signalbox/model";
import { eq } from "drizzle-orm";
import { afterAll, beforeEach, expect, test } from "vitest";
import { startServers } from "../../testing/src/index.ts";
import { inTransaction } from "./database.ts";
import { readRotationTargets, rotationsOf, saveRotations } from "./rotation.ts";
import { endTurns, grantTurns, queueForTurns, queueLagging } from "./rotation-turns.ts";
import { expectedSwitches, switches } from "./schema/site.ts";
import { createSwitches } from "./switches.ts";

const servers = await startServers();
afterAll(() => servers.stop());
const { db } = servers;
const query = async (text: string, ...values) => (await db.$client.query(text, values)).rows;
beforeEach(() => query("truncate site.expected_switches, site.rotation_targets cascade"));

const LIMITS = { max_concurrent: 3, turn_timeout: 900_000 };
const [V1, NOW] = [{ version: 1, perSwitch: false }, new Date()];

/** The letter of an id is its rack, and its BMC MAC is the id again. */
async function ready(...ids: string[]): Promise<void> {
  const found = ids.map((id) => ({ id, name: id, description: "", labels: {}, serialNumber: id, bmcMac: id }));
  await db
    .insert(expectedSwitches)
    .values(found.map((one) => ({ ...one, id: randomUUID(), nvosMacs: [], bmcLoginPath: "" })));
  await inTransaction(db, (tx) =>
    createSwitches(
      tx,
      found.map((one) => ({ ...one, rackId: one.id[0] })),
    ),
  );
  await query(`update site.switches set state = '{"state":"ready"}', due_at = null where id = any($1)`, ids);
}

const publish = (family: string, version: number) =>
  query(
    "insert into site.rotation_targets (family, target_version, started_at) values ($1, $2, now())",
    family,
    version,
  );
const grant = async (limits = LIMITS) => (await grantTurns(db, limits)).sort();
const column = async (text: string) => (await query(`${text} order by 1`)).map((row) => Object.values(row)[0]);

test("X47: replicas that grant together keep to the site's limit and to one in a rack, and wake only those", async () => {
  const ids = ["a1", "a2", "b1", "b2", "c1", "d1"];
  await ready(...ids);
  await queueForTurns(db, ids);
  expect((await Promise.all([grant(), grant(), grant()])).flat()).toEqual(["a1", "b1", "c1"]);
  expect(await column("select id from site.switches where due_at is not null")).toEqual(["a1", "b1", "c1"]);

  await endTurns(db, ["b1", "c1"]);
  expect(await grant()).toEqual(["b2", "d1"]);
  await endTurns(db, ["b2", "d1"]);
  expect(await grant()).toEqual([]);
});

test("X47: a switch that is paused, or that hangs, does not block its rack", async () => {
  await ready("a1", "a2", "a3");
  await queueForTurns(db, ["a1", "a2", "a3"]);
  await query(`update site.switches set pause = '{}' where id = 'a1'`);
  expect(await grant()).toEqual(["a2"]);

  await query(`update site.switches set state = '{"state":"rotatingbmc"}' where id = 'a2'`);
  await query("update site.rotation_turns set granted_at = granted_at - interval '5 min'");
  expect(await grant()).toEqual([]);
  expect(await grant({ ...LIMITS, turn_timeout: 60_000 })).toEqual(["a3"]);
});

test("X47: when every rotation hangs, at most twice the limit is drawn in, and two of a rack", async () => {
  async function hangAll(ids: string[]): Promise<string[]> {
    await ready(...ids);
    await queueForTurns(db, ids);
    const granted = [];
    for (const _ of ids) {
      granted.push(...(await grant()));
      await query(`update site.switches set state = '{"state":"rotatingbmc"}' where id = any($1)`, granted);
      await query("update site.rotation_turns set granted_at = granted_at - interval '1 hour'");
    }
    return granted;
  }
  expect(await hangAll(["a1", "a2", "a3", "a4"])).toEqual(["a1", "a2"]);
  expect(await hangAll(["b1", "c1", "d1", "e1", "f1", "g1"])).toEqual(["b1", "c1", "d1", "e1"]);
  await query(`update site.switches set pause = '{}' where id = 'a1'`);
  expect(await grant()).toEqual(["a3"]);
});

test("X47: a turn that is not used is taken back", async () => {
  await ready("a1", "a2");
  await queueForTurns(db, ["a1", "a2"]);
  expect(await grant()).toEqual(["a1"]);
  await query("update site.rotation_turns set granted_at = granted_at - interval '1 min'");
  expect(await grant()).toEqual(["a2"]);
});

test("W11: a forced switch goes to the head of the queue", async () => {
  await ready("a1", "a2");
  await queueForTurns(db, ["a1", "a2"]);
  await saveRotations(db, [{ ...blankRotation("a2", "bmc"), forced: true }]);
  await queueForTurns(db, ["a2"]);
  expect(await grant()).toEqual(["a2"]);
});

test("W03: those that lag are queued, with or without a record, unless quarantined, retained or switched off", async () => {
  await ready("converged", "lags", "no-record", "quarantined", "retained", "staged");
  await query("update site.expected_switches set bmc_retain_credentials = true where bmc_mac = 'retained'");
  await publish("bmc", 1);
  await saveRotations(db, [
    { ...blankRotation("converged", "bmc"), currentVersion: 1 },
    { ...blankRotation("lags", "bmc"), currentVersion: 0 },
    withFailure(blankRotation("quarantined", "bmc"), { code: "rejected", message: "no" }, NOW, 900_000),
    withStaged(blankRotation("staged", "bmc"), V1, NOW),
  ]);
  await queueLagging(db, ["nvos"]);
  expect(await column("select switch_id from site.rotation_turns")).toEqual(["staged"]);
  await queueLagging(db, ["nvos", "bmc"]);
  expect(await column("select switch_id from site.rotation_turns")).toEqual(["lags", "no-record", "staged"]);
});

test("W01: BMCs have the target 0 from the start, and NVOS has none", async () => {
  expect(await readRotationTargets(db)).toEqual({ bmc: { version: 0, perSwitch: false }, nvos: null });
  await publish("nvos", 1);
  expect((await readRotationTargets(db)).nvos).toEqual(V1);
});

test("a record is loaded with its switch as it was saved", async () => {
  await ready("a1", "a2");
  const record = withStaged(blankRotation("a1", "nvos"), V1, NOW);
  await saveRotations(db, [record, blankRotation("a2", "nvos")]);
  const loaded = db.select({ stored: rotationsOf(switches.bmcMac) }).from(switches);
  expect(await loaded.where(eq(switches.id, "a1"))).toEqual([{ stored: [record] }]);
});
