// From what a call names to the keys under which its entry is indexed. It takes a few statements, whatever the number.
import { type Cycle, type DirectPlan, isRackSlot, isSwitchId, parseMac, type Retirement } from "@signalbox/model";
import { anyOf, findOperations, type OperationRecord, type Queryable } from "@signalbox/store";
import { auditTargets } from "@signalbox/store/audit";
import { expectedMacs, expectedSwitches, rolloutRacks, switches } from "@signalbox/store/site";
import { and, eq, ne, sql } from "drizzle-orm";
import { isUuid, MAX_RACK_ID_BYTES } from "../fields.ts";
import { matchOwnerNames } from "../storage/resources.ts";
import type { Named } from "./named.ts";

/** Each key, with the operations that the call opened or joined there. */
export type Targets = Map<string, Set<string>>;

/** A switch goes by its BMC MAC. Only one that was gone when its entry was indexed goes by another name. */
export const switchKey = (name: string): string => `switch:${parseMac(name) ?? name.trim().toLowerCase()}`;
export const rackKey = (id: string): string => `rack:${id}`;

/** Longer text names nothing, and would not fit in the index. */
const isName = (text: string): boolean => text.trim() !== "" && Buffer.byteLength(text) <= MAX_RACK_ID_BYTES;

interface Place {
  bmcMac: string;
  rackId: string | null;
}

const PLACE = {
  bmcMac: expectedSwitches.bmcMac,
  rackId: sql<
    string | null
  >`case when ${switches.id} is null then ${expectedSwitches.rackId} else ${switches.rackId} end`,
};
const IS_ITS_SWITCH = eq(switches.bmcMac, expectedSwitches.bmcMac);

/** A name that fits no switch, or several, is left out. */
async function placesOf(db: Queryable, names: string[]): Promise<Map<string, Place>> {
  if (names.length === 0) return new Map();
  const words = names.filter((name) => !parseMac(name));
  const matches = await matchOwnerNames(db, words);
  const ownerOf = new Map(words.map((word, at) => [word, matches[at]?.length === 1 ? matches[at][0] : undefined]));
  const macOf = (name: string): string => ownerOf.get(name) ?? parseMac(name) ?? "";
  const rows = await db
    .select({ mac: expectedMacs.mac, ...PLACE })
    .from(expectedMacs)
    .innerJoin(expectedSwitches, eq(expectedSwitches.bmcMac, expectedMacs.bmcMac))
    .leftJoin(switches, IS_ITS_SWITCH)
    .where(anyOf(expectedMacs.mac, names.map(macOf)));
  const byMac = new Map(rows.map((row) => [row.mac, row]));
  return new Map(
    names.flatMap((name): [string, Place][] => {
      const place = byMac.get(macOf(name));
      return place ? [[name, place]] : [];
    }),
  );
}

async function membersOf(db: Queryable, rackIds: string[]): Promise<Place[]> {
  if (rackIds.length === 0) return [];
  const inRacks = sql`array(
    select bmc_mac from ${switches} as own where ${anyOf(sql`own.rack_id`, rackIds)}
    union select bmc_mac from ${expectedSwitches} as own where ${anyOf(sql`own.rack_id`, rackIds)})`;
  return db
    .select(PLACE)
    .from(expectedSwitches)
    .leftJoin(switches, IS_ITS_SWITCH)
    .where(and(sql`${expectedSwitches.bmcMac} = any(${inRacks})`, anyOf(PLACE.rackId, rackIds)));
}

function switchesOf({ slot, target, plan }: OperationRecord): string[] {
  if (slot === "retirement") return (plan as Retirement).switches.map(({ id }) => id);
  if (slot !== "rack") return [(plan as DirectPlan | null)?.bmcMac ?? target];
  const { members, scope } = plan as Cycle;
  return members ?? scope ?? [];
}

/** `keepsUnknown` also gives a key to a name that means no switch now, for an entry from a time when it may have. */
export async function findTargets(db: Queryable, all: Partial<Named>[], keepsUnknown = false): Promise<Targets> {
  const gathered = (kind: keyof Named): string[] => [...new Set(all.flatMap((one) => one[kind] ?? []))].filter(isName);
  const [operationIds, rolloutIds] = [gathered("operations").filter(isUuid), gathered("rollouts").filter(isUuid)];
  const operations = operationIds.length > 0 ? await findOperations(db, { ids: operationIds }) : [];
  const reached =
    rolloutIds.length > 0
      ? await db
          .select({ rackId: rolloutRacks.rackId })
          .from(rolloutRacks)
          .where(and(anyOf(rolloutRacks.rolloutId, rolloutIds), ne(rolloutRacks.state, "skipped")))
      : [];
  const rackIds = [...gathered("racks"), ...reached.map(({ rackId }) => rackId)];
  const names = gathered("switches");
  const places = await placesOf(db, [...new Set([...names, ...operations.flatMap(switchesOf)])]);

  const targets: Targets = new Map();
  function add(key: string, operationId?: string): void {
    const ids = targets.get(key) ?? new Set();
    targets.set(key, operationId ? ids.add(operationId) : ids);
  }
  function addSwitch(name: string, operationId?: string): void {
    const place = places.get(name);
    if (place || keepsUnknown || parseMac(name) || isSwitchId(name)) add(switchKey(place?.bmcMac ?? name), operationId);
    if (place?.rackId) add(rackKey(place.rackId), operationId);
  }
  for (const name of names) addSwitch(name);
  for (const serial of keepsUnknown ? gathered("serialNumbers") : []) add(switchKey(serial));
  for (const id of [...rackIds, ...gathered("partsOfRacks")]) add(rackKey(id));
  for (const { bmcMac } of await membersOf(db, rackIds)) add(switchKey(bmcMac));
  for (const operation of operations) {
    if (isRackSlot(operation.slot)) add(rackKey(operation.target), operation.id);
    for (const name of switchesOf(operation)) addSwitch(name, operation.id);
  }
  return targets;
}

function targetRows(targets: Targets): { target: string; operation_ids: string[] }[] {
  return [...targets].map(([target, ids]) => ({ target, operation_ids: [...ids] }));
}

/** Adds these targets to an entry's, or gives them their operations. */
export async function saveTargets(db: Queryable, entryId: bigint, targets: Targets): Promise<void> {
  if (targets.size === 0) return;
  await db.execute(sql`
    insert into ${auditTargets} (entry_id, target, operation_ids)
    select ${entryId}, target, operation_ids
    from json_to_recordset(${JSON.stringify(targetRows(targets))}) as given(target text, operation_ids uuid[])
    on conflict (target, entry_id) do update set operation_ids = excluded.operation_ids`);
}

export async function dropTargets(db: Queryable, entryId: bigint, keys: string[]): Promise<void> {
  if (keys.length === 0) return;
  await db.delete(auditTargets).where(and(eq(auditTargets.entryId, entryId), anyOf(auditTargets.target, keys)));
}
