// An import from NICo only adds. So it can be repeated, and never undoes what has been done here since.
import type { Adoption } from "@signalbox/model";
import { FAMILY_NAMES, isDecommissioned, type PasswordFamily, sitePasswordPath } from "@signalbox/model";
import type {
  ImportInventoryRequest,
  ImportInventoryResponse,
  InventoryChange,
  NicoImportResult,
} from "@signalbox/proto/api";
import { anyOf, type ExpectedSwitchRecord, type Queryable } from "@signalbox/store";
import { nicoImports, racks as rackRecords, rotationTargets, switches as switchRecords } from "@signalbox/store/site";
import { and, eq, sql } from "drizzle-orm";
import type { ApiContext } from "../../context.ts";
import { alreadyExists, invalid } from "../../refusals.ts";
import { findExpectedRacks, findExpectedSwitches, putExpectedSwitches } from "../../storage/inventory.ts";
import { editInventory, type InventoryEdit } from "../edit.ts";
import { withOrigin } from "../entries.ts";
import { inChunks } from "../logins.ts";
import { planLogins } from "./logins.ts";
import {
  type RackFromNico,
  readNicoRack,
  readNicoSwitch,
  readTargets,
  type SwitchFromNico,
  type Target,
} from "./messages.ts";
import { writeFromNico } from "./writes.ts";

async function takenBefore(tx: Queryable, kind: "switch" | "rack", keys: string[]): Promise<Set<string>> {
  const rows = await tx
    .select()
    .from(nicoImports)
    .where(and(eq(nicoImports.kind, kind), anyOf(nicoImports.key, keys)));
  return new Set(rows.map(({ key }) => key));
}

async function requireFreeIds(tx: Queryable, added: SwitchFromNico[]): Promise<void> {
  const ids = added.map(({ record }) => record.switchId);
  const { id, bmcMac } = switchRecords;
  const owners = new Map(
    (await tx.select({ id, bmcMac }).from(switchRecords).where(anyOf(id, ids))).map((row) => [row.id, row.bmcMac]),
  );
  for (const { declared, record } of added) {
    const owner = owners.get(record.switchId);
    if (owner !== undefined)
      throw withOrigin(
        declared,
        alreadyExists(`nico.switch_id: already belongs to the switch with the BMC MAC ${owner}`),
      );
    owners.set(record.switchId, declared.bmcMac);
  }
}

async function newSwitches(
  tx: Queryable,
  given: SwitchFromNico[],
  again: boolean,
  result: NicoImportResult,
): Promise<SwitchFromNico[]> {
  const bmcMacs = given.map(({ declared }) => declared.bmcMac);
  const stored = new Set((await findExpectedSwitches(tx, { bmcMacs })).map(({ bmcMac }) => bmcMac));
  const taken = await takenBefore(tx, "switch", bmcMacs);
  return given.filter(({ declared: { bmcMac, origin } }) => {
    if (stored.has(bmcMac)) {
      if (!taken.has(bmcMac))
        result.warnings.push(`${origin}: another import has declared it, so nothing of NICo's is carried over`);
      return false;
    }
    if (again || !taken.has(bmcMac)) return true;
    result.removedSince.push(bmcMac);
    return false;
  });
}

/** NICo has them in service, so those that a file has declared for bring-up must not be brought up when they answer. */
async function declaredForBringUp(tx: Queryable, given: SwitchFromNico[]): Promise<ExpectedSwitchRecord[]> {
  const bmcMacs = given.flatMap(({ declared, state }) => (isDecommissioned(state) ? [] : declared.bmcMac));
  const taken = await takenBefore(tx, "switch", bmcMacs);
  const stored = await findExpectedSwitches(tx, { bmcMacs: bmcMacs.filter((mac) => !taken.has(mac)) });
  return stored.flatMap(({ switchId: _id, bmcAddress: _address, exploration: _exploration, ...record }) =>
    record.adoption ? [] : record,
  );
}

/**
 * A rack comes with its first switches. One that a file has declared keeps what the file said, and is adopted all the
 * same: otherwise its fabric would be configured as soon as its switches were Ready.
 */
async function newRacks(
  tx: Queryable,
  given: RackFromNico[],
  added: SwitchFromNico[],
  again: boolean,
): Promise<RackFromNico[]> {
  const rackIds = given.map(({ declared }) => declared.rackId);
  const stored = new Map((await findExpectedRacks(tx, rackIds)).map((rack) => [rack.rackId, rack]));
  const taken = await takenBefore(tx, "rack", rackIds);
  const appeared = new Set(
    (await tx.select({ id: rackRecords.id }).from(rackRecords).where(anyOf(rackRecords.id, rackIds))).map(
      ({ id }) => id,
    ),
  );
  const gaining = new Set(added.map(({ declared }) => declared.rackId));
  return given.flatMap((rack) => {
    const { rackId } = rack.declared;
    if (!gaining.has(rackId) || (taken.has(rackId) && (stored.has(rackId) || !again))) return [];
    // NICo's history cannot be put before one that has begun.
    return {
      ...rack,
      declared: { ...rack.declared, ...stored.get(rackId) },
      history: appeared.has(rackId) ? [] : rack.history,
    };
  });
}

/** Once Signalbox has published a version, NICo's numbers may name other passwords than its own do. */
async function ownFamilies(tx: Queryable): Promise<PasswordFamily[]> {
  const own = await tx.select().from(rotationTargets).where(sql`${rotationTargets.request}->'own' = 'true'`);
  return own.map(({ family }) => family);
}

function withUnknownVersions(one: SwitchFromNico, families: PasswordFamily[]): SwitchFromNico {
  return { ...one, rotations: one.rotations.filter(({ family }) => !families.includes(family)) };
}

async function raisedTargets(
  { vault }: ApiContext,
  tx: Queryable,
  given: Target[],
  result: NicoImportResult,
): Promise<Target[]> {
  if (given.length === 0) return [];
  const stored = new Map((await tx.select().from(rotationTargets)).map((row) => [row.family, row.targetVersion]));
  const raised = given.filter(({ family, targetVersion }) => targetVersion > (stored.get(family) ?? -1));
  for (const { family, targetVersion } of raised) {
    result.raisedTargets.push(family);
    const path = sitePasswordPath(family, targetVersion);
    if (!(await vault.read(path))?.password)
      result.warnings.push(
        `the vault has nothing at ${path}, the site-wide ${family.toUpperCase()} password that a new tray gets, and that a switch which lags is rotated to`,
      );
  }
  return raised;
}

function inOrderOf(keys: string[], changes: InventoryChange[]): InventoryChange[] {
  const byKey = new Map(changes.map((change) => [change.key, change]));
  return keys.map((key) => byKey.get(key) ?? { key, kind: "CHANGE_KIND_UNCHANGED", fields: [] });
}

/** `declared` has the request's entries as they have been read, in its order. */
export async function importFromNico(
  context: ApiContext,
  request: ImportInventoryRequest,
  declared: Required<Pick<InventoryEdit, "racks" | "switches">>,
  intent: Adoption | null | undefined,
): Promise<ImportInventoryResponse> {
  if (!request.nico || !intent) throw invalid("nico", "must be given, with adopt, for entries that come from NICo");
  const adoption: Adoption = intent;
  const { again, rotationTargets: givenTargets } = request.nico;
  const givenRacks = declared.racks.map((rack, index) => readNicoRack(rack, request.racks[index]?.nico));
  const givenSwitches = declared.switches.map((one, index) => readNicoSwitch(one, request.switches[index]?.nico));
  const wantedTargets = readTargets(givenTargets);
  const result: NicoImportResult = { removedSince: [], raisedTargets: [], warnings: [] };

  let overtaken: ExpectedSwitchRecord[] = [];

  async function plan(tx: Queryable): Promise<InventoryEdit> {
    overtaken = await declaredForBringUp(tx, givenSwitches);
    const switches = await newSwitches(tx, givenSwitches, again, result);
    await requireFreeIds(tx, switches);
    const racks = await newRacks(tx, givenRacks, switches, again);
    const own = await ownFamilies(tx);
    for (const family of switches.length > 0 ? own : [])
      result.warnings.push(
        `Signalbox has rotated the ${FAMILY_NAMES[family]} password, so NICo's versions are left out, and imported switches lag`,
      );
    const targets = await raisedTargets(
      context,
      tx,
      wantedTargets.filter(({ family }) => !own.includes(family)),
      result,
    );
    const logins = await planLogins(context.vault, switches);
    result.warnings = result.warnings.concat(logins.warnings);
    const primaries = new Map(
      givenSwitches.flatMap((one) => (one.isPrimary ? [[one.declared.rackId, one.record.switchId]] : [])),
    );
    return {
      racks: racks.map(({ declared, error }) => ({
        ...declared,
        adoption: { ...adoption, nicoRack: { primaryId: primaries.get(declared.rackId) ?? null, error } },
      })),
      switches: switches.map(({ declared, record }) => ({
        ...declared,
        adoption: { ...adoption, nicoSwitch: record },
      })),
      async finish() {
        await putExpectedSwitches(
          tx,
          overtaken.map((record) => ({ ...record, adoption })),
        );
        await writeFromNico(
          tx,
          racks,
          switches.map((one) => withUnknownVersions(one, own)),
          targets,
        );
        await inChunks(logins.writes, ({ path, login }) => context.vault.write(path, login));
      },
    };
  }

  const changes = await editInventory(context, plan, { dryRun: request.dryRun });
  const updated = overtaken.map(
    ({ bmcMac: key }): InventoryChange => ({ key, kind: "CHANGE_KIND_UPDATED", fields: ["adoption"] }),
  );
  return {
    racks: inOrderOf(
      declared.racks.map(({ rackId }) => rackId),
      changes.racks,
    ),
    switches: inOrderOf(
      declared.switches.map(({ bmcMac }) => bmcMac),
      [...changes.switches, ...updated],
    ),
    warnings: [],
    nico: result,
  };
}
