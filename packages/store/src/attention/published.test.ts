import { randomUUID } from "node:crypto";
import { withReport } from "@signalbox/model";
import { afterAll, expect, test } from "vitest";
import { anAlert, aReport } from "../../../model/src/health.fixture.ts";
import { startServers } from "../../../testing/src/index.ts";
import { inTransaction } from "../database.ts";
import { editHealth } from "../health.ts";
import { lockSwitches } from "../switch-rows.ts";
import { createSwitches, removeSwitches } from "../switches.ts";
import { publishAttention } from "./published.ts";
import { judgeSuspects } from "./troubled.ts";

const servers = await startServers();
afterAll(() => servers.stop());
const { db } = servers;

async function hotSwitch() {
  const id = randomUUID();
  const found = { id, name: id, description: "", labels: {}, serialNumber: id, bmcMac: null, rackId: null };
  await inTransaction(db, (tx) => createSwitches(tx, [found]));
  const hot = (reports, _id, now) => withReport(reports, aReport("ops", [anAlert("Hot")]), "merge", now);
  await inTransaction(db, (tx) => editHealth(tx, "switch", [id], hot));
  return id;
}

const remove = async (tx, id: string) => removeSwitches(tx, await lockSwitches(tx, [id]));
const publish = (troubled) => inTransaction(db, (tx) => publishAttention(tx, troubled));

async function eventsOf(id: string) {
  const { rows } = await db.$client.query("select payload from site.outbox where subject = $1 order by id", [
    `NICO.v1.switch.${id}.attention`,
  ]);
  return rows.map(({ payload }) => JSON.parse(payload)).map(({ cause, removed }) => (removed ? "removed" : cause));
}

test("X37: no event follows the last one of a switch that was removed during a look", async () => {
  const [gone, kept] = [await hotSwitch(), await hotSwitch()];
  const seen = await judgeSuspects(db, [gone, kept]);
  await inTransaction(db, (tx) => remove(tx, gone));
  await publish(seen);
  expect([await eventsOf(gone), await eventsOf(kept)]).toEqual([["removed"], ["health"]]);

  await inTransaction(db, async (tx) => {
    await remove(tx, kept);
    await publish([]);
  });
  expect(await eventsOf(kept)).toEqual(["health", "removed"]);
});
