// Keeps a forgotten `--adopt` from bringing up the rest of a rack that is being adopted (X41).
import { anyOf, type Queryable } from "@signalbox/store";
import { expectedRacks, expectedSwitches, racks } from "@signalbox/store/site";
import { sql } from "drizzle-orm";
import { quoted, refusalError } from "../refusals.ts";
import type { SwitchDeclaration } from "./declarations.ts";
import { type WithOrigin, withOrigin } from "./entries.ts";

/** Those of these racks that are to be adopted, and have not come to Ready yet. */
async function findPending(tx: Queryable, rackIds: string[]): Promise<Set<string>> {
  const { rows } = await tx.execute<{ id: string }>(sql`
    select rack_id as id from ${expectedRacks} where ${anyOf(expectedRacks.rackId, rackIds)} and adoption is not null
    union select rack_id from ${expectedSwitches} where ${anyOf(expectedSwitches.rackId, rackIds)} and adoption is not null
    except select id from ${racks} where ${anyOf(racks.id, rackIds)} and state->>'state' not in ('created', 'discovering')`);
  return new Set(rows.map(({ id }) => id));
}

/** For switches that are new to the inventory. A rack that has been adopted takes a replacement like any other. */
export async function requireIntent(tx: Queryable, added: WithOrigin<SwitchDeclaration>[]): Promise<void> {
  const unsaid = added.filter(({ adoption, rackId }) => adoption === undefined && rackId);
  if (unsaid.length === 0) return;
  const pending = await findPending(tx, [...new Set(unsaid.map(({ rackId }) => rackId as string))]);
  const entry = unsaid.find(({ rackId }) => pending.has(rackId as string));
  if (!entry) return;
  const rackId = entry.rackId as string;
  const message = `the rack ${quoted(rackId)} is being adopted, so import this switch with --adopt, or with --bring-up if it is not in service`;
  throw withOrigin(entry, refusalError({ code: "wrongState", message, blocker: { rackId } }));
}
