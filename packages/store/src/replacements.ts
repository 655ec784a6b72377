// Reads what a replacement, or the retirement of a rack, is judged by.
import {
  attentionOf,
  currentVersions,
  type Replacement,
  type ReplacementFacts,
  type Retirement,
  type RetiringSwitch,
} from "@signalbox/model";
import { eq } from "drizzle-orm";
import { readExpectedSwitchFacts } from "./attention/switch-facts.ts";
import { later, nowMicros } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { findOpenIn } from "./followed-operations.ts";
import { readObstacles } from "./identities.ts";
import { findOperations } from "./operations.ts";
import { loadRackSnapshots } from "./rack-snapshots.ts";
import { expectedSwitches, explorations } from "./schema/site.ts";
import { readSwitches, readSwitchesAt } from "./switch-rows.ts";
import { readVersions } from "./versions.ts";

async function readExpected(db: Queryable, { bmcMac, rackId }: Replacement): Promise<ReplacementFacts["expected"]> {
  const { name, rackId: inRack } = expectedSwitches;
  const [row] = await db
    .select({
      name,
      inRack,
      problem: explorations.problem,
      code: explorations.problemCode,
      failures: explorations.failures,
    })
    .from(expectedSwitches)
    .innerJoin(explorations, eq(explorations.bmcMac, expectedSwitches.bmcMac))
    .where(eq(expectedSwitches.bmcMac, bmcMac));
  if (row?.inRack !== rackId) return null;
  // A corrected entry has its BMC asked afresh, and the old problem stays on record until then.
  if (row.failures === 0) return { ...row, problem: null, code: null, isMissing: false };
  const [awaited] = await readExpectedSwitchFacts(db, [bmcMac]);
  return { ...row, isMissing: awaited !== undefined && attentionOf(awaited.facts) !== undefined };
}

export async function readReplacementFacts(db: Queryable, plan: Replacement): Promise<ReplacementFacts> {
  // Read first, so that the rest shows at least what a cycle that has ended left behind.
  const found = await findOperations(db, { ids: Object.values(plan.cycleIds) });
  const cycles = Object.entries(plan.cycleIds).map(([step, id]) => [step, found.find((one) => one.id === id)]);
  const [rack] = await loadRackSnapshots(db, [plan.rackId]);
  const { record = null, members = [], missing = [] } = rack ?? {};
  const tray = (await readSwitchesAt(db, [plan.bmcMac])).get(plan.bmcMac) ?? null;
  const versions = await readVersions(
    db,
    [...members, ...(tray ? [tray] : [])].map(({ id }) => id),
  );
  const reading = versions.get(tray?.id ?? "");
  return {
    plan,
    expected: await readExpected(db, plan),
    tray,
    rack: record,
    members,
    missingMacs: missing.map(({ bmcMac }) => bmcMac),
    replacingMacs: (await findOpenIn(db, "replacement")).map(({ target }) => target),
    versions: new Map([...versions].map(([id, { observed }]) => [id, currentVersions(observed)])),
    reading: { isOwed: !reading?.askedAt || reading.askedAt <= reading.wantedAt, problem: reading?.problem ?? null },
    cycles: Object.fromEntries(cycles),
    obstacles: await readObstacles(
      db,
      members.map(({ bmcMac }) => bmcMac),
    ),
    now: later(await nowMicros(db), 0),
  };
}

export async function readRetiringSwitches(db: Queryable, { switches }: Retirement): Promise<RetiringSwitch[]> {
  // Read first: a switch whose operation is no longer pending has begun by the time that it is read.
  const found = await findOperations(db, { ids: switches.flatMap(({ operationId }) => operationId ?? []) });
  const records = await readSwitches(
    db,
    switches.map(({ id }) => id),
  );
  return switches.map(({ id, name, operationId }) => ({
    id,
    name,
    state: records.get(id)?.state ?? null,
    operation: found.find((one) => one.id === operationId) ?? null,
  }));
}
