// Finds the switches and racks that need attention now.
import { attentionOf, type Troubled } from "@signalbox/model";
import type { Queryable } from "../database.ts";
import type { Named } from "./columns.ts";
import { type RackSizes, readExpectedRackFacts, readRackFacts } from "./rack-facts.ts";
import { findSuspects, readExpectedSwitchFacts, readSwitchFacts } from "./switch-facts.ts";

/** So that a site that is all in trouble keeps no other work waiting for long. */
const IDS_PER_READ = 1_000;

function troubledAmong(kind: Troubled["kind"], found: Named[]): Troubled[] {
  return found.flatMap(({ id, name, rackId, facts }) => {
    const attention = attentionOf(facts);
    return attention ? { kind, id, name, rackId, isAwaited: facts.kind !== kind, attention } : [];
  });
}

/** Those of the suspects that need attention, in the same order. It stops once it has `limit` of them. */
export async function judgeSuspects(
  db: Queryable,
  suspects: readonly string[],
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<Troubled[]> {
  const troubled: Troubled[] = [];
  for (let from = 0; from < suspects.length && troubled.length < limit; from += IDS_PER_READ) {
    const ids = suspects.slice(from, from + IDS_PER_READ);
    const byId = new Map(troubledAmong("switch", await readSwitchFacts(db, ids)).map((one) => [one.id, one]));
    troubled.push(...ids.flatMap((id) => byId.get(id) ?? []));
  }
  return troubled.slice(0, limit);
}

/** With the expected ones that are missing. */
export async function findTroubledSwitches(db: Queryable): Promise<Troubled[]> {
  const found = await judgeSuspects(db, await findSuspects(db));
  return found.concat(troubledAmong("switch", await readExpectedSwitchFacts(db)));
}

/** With the expected ones that have no record. */
export async function findTroubledRacks(db: Queryable, sizes: RackSizes): Promise<Troubled[]> {
  return troubledAmong("rack", [...(await readRackFacts(db, sizes)), ...(await readExpectedRackFacts(db))]);
}

export async function findTroubled(db: Queryable, sizes: RackSizes): Promise<Troubled[]> {
  return (await findTroubledSwitches(db)).concat(await findTroubledRacks(db, sizes));
}
