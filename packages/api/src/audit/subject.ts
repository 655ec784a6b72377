// The switch or the rack whose audit is asked for, as the keys of its entries and the condition on its operations.
import { status } from "@grpc/grpc-js";
import { isSwitchId } from "@signalbox/model";
import { RpcError } from "@signalbox/proto/grpc";
import { anyOf, findRemovedSwitches, type Queryable } from "@signalbox/store";
import { auditTargets } from "@signalbox/store/audit";
import { operations, switches } from "@signalbox/store/site";
import { eq, type SQL, sql } from "drizzle-orm";
import { readRackId } from "../fields.ts";
import { notFound, quoted } from "../refusals.ts";
import { readRackHistories } from "../storage/history.ts";
import { switchEverKnown } from "../switches/former.ts";
import { rackKey, switchKey } from "./targets.ts";

export interface Subject {
  keys: string[];
  hasOperation: SQL;
}

/** As the index `operations_members` has it. */
const CYCLE_MEMBERS = sql`coalesce(nullif(${operations.plan}->'members', 'null'), ${operations.plan}->'scope')`;

async function isOnRecord(db: Queryable, key: string): Promise<boolean> {
  return (await db.select().from(auditTargets).where(eq(auditTargets.target, key)).limit(1)).length > 0;
}

export async function switchSubject(db: Queryable, name: string): Promise<Subject> {
  const known = await switchEverKnown(db, name).catch(async (error: unknown) => {
    const isUnknown = error instanceof RpcError && error.code === status.NOT_FOUND;
    if (isUnknown && (await isOnRecord(db, switchKey(name)))) return { id: undefined, bmcMac: undefined };
    throw error;
  });
  // A tray keeps its id when it comes back with another BMC.
  const lives = [known, ...(known.id ? await findRemovedSwitches(db, known.id) : [])];
  const names = [...new Set(lives.flatMap(({ id, bmcMac }) => [id ?? [], bmcMac ?? []].flat()))];
  const inCycle = sql`${operations.slot} = 'rack' and ${CYCLE_MEMBERS} ?| ${sql.param(names.filter(isSwitchId))}::text[]`;
  return {
    keys: (known.bmcMac ? names : [name]).map(switchKey),
    hasOperation: sql`(${anyOf(operations.target, names)} and ${operations.slot} <> 'rack' or ${inCycle})`,
  };
}

export async function rackSubject(db: Queryable, given: string): Promise<Subject> {
  const id = readRackId("rack_id", given);
  if (!(await isOnRecord(db, rackKey(id))) && (await readRackHistories(db, [id])).size === 0)
    throw notFound(`there is no rack ${quoted(id)}, and none is on record`);
  const members = await db.select({ id: switches.id }).from(switches).where(eq(switches.rackId, id));
  return { keys: [rackKey(id)], hasOperation: anyOf(operations.target, [id, ...members.map((member) => member.id)]) };
}
