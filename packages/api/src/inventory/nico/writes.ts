// What an import from NICo writes beside the expected switches and racks, in the same transaction.
import {
  type Failure,
  type NewSwitch,
  type Phase,
  parseSwitchState,
  phaseOf,
  UNREAD_SWITCH,
  withNicoRecord,
} from "@signalbox/model";
import {
  anyOf,
  createSwitches,
  ensureRacks,
  insertRows,
  lockRackDetails,
  type Queryable,
  setRackMetadata,
  suppress,
  upsertRows,
} from "@signalbox/store";
import {
  leases,
  nicoImports,
  rackHistory,
  rotationRecords,
  rotationTargets,
  switchHistory,
} from "@signalbox/store/site";
import { or, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { recordLeases } from "../../storage/leases.ts";
import type { PastState, RackFromNico, SwitchFromNico, Target } from "./messages.ts";

const NOTE = "nico" as const;

/** Takes out of each history what an earlier import has stored, and what came before that. */
async function unstored(
  tx: Queryable,
  owner: PgColumn,
  histories: Map<string, PastState[]>,
): Promise<[string, PastState[]][]> {
  const { rows } = await tx.execute<{ id: string; version: string }>(sql`
    select distinct on (${owner}) ${owner} as id, version from ${owner.table}
    where ${anyOf(owner, [...histories.keys()])} and note = ${NOTE} order by ${owner}, ${owner.table}.id desc`);
  const newest = new Map(rows.map(({ id, version }) => [id, version]));
  return [...histories].map(([id, past]) => [
    id,
    past.slice(past.findLastIndex(({ version }) => version === newest.get(id)) + 1),
  ]);
}

/** No event is published: these transitions were NICo's, and long ago. */
async function writeHistories(tx: Queryable, racks: RackFromNico[], switches: SwitchFromNico[]): Promise<void> {
  const ofSwitches = new Map(switches.map(({ record, history }) => [record.switchId, history]));
  const switchRows = (await unstored(tx, switchHistory.switchId, ofSwitches)).flatMap(([switchId, past]) => {
    let phase: Phase = "Pending";
    return past.map(({ state, version }) => {
      phase = phaseOf(parseSwitchState(state), { previous: phase, provisions: true, broughtUp: true });
      return { switchId, state: state as never, version, phase, note: NOTE };
    });
  });
  await insertRows(tx, switchHistory, switchRows);
  const ofRacks = new Map(racks.map(({ declared, history }) => [declared.rackId, history]));
  const rackRows = (await unstored(tx, rackHistory.rackId, ofRacks)).flatMap(([rackId, past]) =>
    past.map(({ state, version }) => ({ rackId, state: state as never, version, note: NOTE })),
  );
  await insertRows(tx, rackHistory, rackRows);
}

/** What a DHCP server has told Signalbox is newer. NICo records no end, so its leases count as having just ended. */
async function writeLeases(tx: Queryable, given: SwitchFromNico["leases"]): Promise<void> {
  if (given.length === 0) return;
  const [macs, addresses] = [given.map(({ mac }) => mac), given.map(({ address }) => address)];
  const known = await tx
    .select()
    .from(leases)
    .where(or(anyOf(leases.mac, macs), anyOf(leases.address, addresses)));
  const taken = new Set(known.flatMap(({ mac, address }) => [mac, address]));
  const fresh = given.filter(({ mac, address }) => !taken.has(mac) && !taken.has(address));
  const expiresAt = new Date();
  await recordLeases(
    tx,
    fresh.map((lease) => ({ ...lease, server: "nico", expiresAt })),
  );
}

/** Discovery creates a Ready switch, once its tray has answered. One in Error may not answer, and a retired one is not asked. */
function asItIs({ declared, record, state }: SwitchFromNico): NewSwitch {
  const { name, description, labels, serialNumber, bmcMac, rackId } = declared;
  // Resume then begins the adoption, so that nothing calls the switch usable before it has been read.
  const failure: Failure<"Initializing"> | null =
    state.state === "error" ? { step: "Initializing", code: "unclassified", cause: state.cause } : null;
  return {
    ...withNicoRecord({ id: record.switchId, name, description, labels, serialNumber, bmcMac, rackId }, record),
    adoption: UNREAD_SWITCH,
    state,
    phase: phaseOf(state, { previous: "Running", provisions: true, broughtUp: true }),
    failure,
    bringUpFailure: failure,
  };
}

async function writeRackMetadata(tx: Queryable, racks: RackFromNico[]): Promise<void> {
  const edits = new Map(racks.flatMap(({ declared, metadata }) => (metadata ? [[declared.rackId, metadata]] : [])));
  await ensureRacks(tx, edits.keys());
  for (const locked of await lockRackDetails(tx, [...edits.keys()])) {
    const own = edits.get(locked.row.id);
    if (own && !locked.row.edited) await setRackMetadata(tx, locked, own);
  }
}

export async function writeFromNico(
  tx: Queryable,
  racks: RackFromNico[],
  switches: SwitchFromNico[],
  targets: Target[],
): Promise<void> {
  await upsertRows(tx, rotationTargets, "family", targets);
  if (switches.length === 0) return;
  const taken = [
    ...racks.map(({ declared }) => ({ kind: "rack" as const, key: declared.rackId })),
    ...switches.map(({ declared }) => ({ kind: "switch" as const, key: declared.bmcMac })),
  ];
  await insertRows(tx, nicoImports, taken, sql`on conflict do nothing`);
  await insertRows(
    tx,
    rotationRecords,
    switches.flatMap(({ rotations }) => rotations),
    sql`on conflict do nothing`,
  );
  await writeLeases(
    tx,
    switches.flatMap((one) => one.leases),
  );
  await writeHistories(tx, racks, switches);
  await createSwitches(tx, switches.filter(({ state }) => state.state !== "ready").map(asItIs));
  await suppress(
    tx,
    switches.flatMap(({ suppressions }) => suppressions),
  );
  await writeRackMetadata(tx, racks);
}
