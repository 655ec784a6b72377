// Edits of the names, descriptions and labels of switches and racks, whichever API they come through (H30, H31).
import { isDeepStrictEqual } from "node:util";
import {
  declaredMetadata,
  followInventory,
  type Metadata,
  metadataOf,
  nextVersion,
  withMetadataEdit,
} from "@signalbox/model";
import type { EditedMetadata, MetadataServiceService } from "@signalbox/proto/api";
import type { Metadata as MetadataMessage } from "@signalbox/proto/forge";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import {
  type Database,
  editSwitches,
  inTransaction,
  lockRackDetails,
  lockSwitches,
  nowMicros,
  publishConditions,
  publishSwitchDetails,
  republishTopics,
  requestMatching,
  setRackMetadata,
} from "@signalbox/store";
import type { ApiContext } from "./context.ts";
import { readRackId, readSwitchId } from "./fields.ts";
import type { ForgeHandlers } from "./forge/component-maintenance.ts";
import { requirePlainText } from "./inventory/plain-text.ts";
import { checkEditedName, checkLabelCount, readMetadata, readMetadataEdit } from "./metadata.ts";
import { failedPrecondition, invalid, notFound, quoted } from "./refusals.ts";
import { findExpectedSwitches } from "./storage/inventory.ts";
import { findSwitchIds } from "./storage/switches.ts";
import { checkNarrowed } from "./switches/actions.ts";
import { criteriaOf } from "./switches/selection.ts";

interface Edit {
  /** It runs under the object's lock, so no concurrent edit is lost. */
  apply(own: Metadata): Metadata;
  ifVersionMatch?: string;
  dryRun?: boolean;
  /** NICo raises the version even when nothing changes. */
  alwaysCounts?: boolean;
}

/** The metadata after the edit, and whether that is to be stored. */
function judge(edit: Edit, own: Metadata, version: string): { after: Metadata; changed: boolean; isSaved: boolean } {
  if (edit.ifVersionMatch !== undefined && edit.ifVersionMatch !== version) {
    const message = `the metadata of ${quoted(own.name)} has the version ${version}, and not ${quoted(edit.ifVersionMatch)}; read it again`;
    throw failedPrecondition("versionMismatch", message);
  }
  const after = edit.apply(own);
  checkLabelCount(own, after);
  const changed = !isDeepStrictEqual(own, after);
  return { after, changed, isSaved: !edit.dryRun && (changed || edit.alwaysCounts === true) };
}

function editSwitchMetadata(db: Database, ids: string[], edit: Edit): Promise<EditedMetadata[]> {
  return inTransaction(db, async (tx) => {
    const records = await lockSwitches(tx, ids);
    const expected = await findExpectedSwitches(tx, { bmcMacs: records.flatMap(({ bmcMac }) => bmcMac ?? []) });
    const byMac = new Map(expected.map((one) => [one.bmcMac, one]));
    const now = await nowMicros(tx);
    const results = records.map((record) => {
      // An import that the explorer has not brought over yet came before this edit, and must not undo it.
      const declared = declaredMetadata(record.id, byMac.get(record.bmcMac ?? "") ?? record);
      const own = followInventory(record, record.declaredMetadata ?? metadataOf(record), declared);
      const { after, changed, isSaved } = judge(edit, own, record.metadataVersion);
      const metadataVersion = isSaved ? nextVersion(record.metadataVersion, now) : record.metadataVersion;
      return {
        row: { id: record.id, ...after, metadataVersion },
        bmcMac: record.bmcMac,
        declared,
        changed,
        isSaved,
        isRenamed: after.name !== record.name,
      };
    });
    const saved = results.flatMap(({ row, declared, isSaved }) =>
      isSaved ? { ...row, declaredMetadata: declared } : [],
    );
    await editSwitches(tx, saved);
    await requestMatching(
      tx,
      results.filter(({ isSaved }) => isSaved).map(({ bmcMac }) => bmcMac),
    );
    await publishSwitchDetails(
      tx,
      saved.map(({ id }) => id),
    );
    const renamed = results.flatMap(({ row, isSaved, isRenamed }) => (isSaved && isRenamed ? row.id : []));
    await publishConditions(tx, renamed);
    await republishTopics(tx, "switch", renamed);
    return results.map(({ row, changed }) => ({ ...row, changed }));
  });
}

function editRackMetadata(db: Database, id: string, edit: Edit): Promise<EditedMetadata> {
  return inTransaction(db, async (tx) => {
    const [locked] = await lockRackDetails(tx, [id]);
    if (!locked) throw notFound(`there is no rack ${quoted(id)}`);
    const { after, changed, isSaved } = judge(edit, locked.metadata, locked.row.metadataVersion);
    const metadataVersion = isSaved ? await setRackMetadata(tx, locked, after) : locked.row.metadataVersion;
    return { id, ...after, metadataVersion, changed };
  });
}

export function metadataHandlers({ db }: ApiContext): RpcHandlers<typeof MetadataServiceService> {
  return {
    async editSwitchMetadata({ filter, edit: given, ifVersionMatch, dryRun }) {
      checkNarrowed(filter);
      const edit = readMetadataEdit(given);
      const ids = await findSwitchIds(db, await criteriaOf(db, filter));
      const forOne = (edit.name !== undefined && "edit.name") || (ifVersionMatch !== undefined && "if_version_match");
      if (forOne && ids.length > 1) throw invalid(forOne, `is for one switch, and the filter selects ${ids.length}`);
      const apply = (own: Metadata): Metadata => withMetadataEdit(own, edit);
      return { switches: await editSwitchMetadata(db, ids, { apply, ifVersionMatch, dryRun }) };
    },

    async editRackMetadata({ rackId, edit: given, ifVersionMatch, dryRun }) {
      const [id, edit] = [readRackId("rack_id", rackId), readMetadataEdit(given)];
      const apply = (own: Metadata): Metadata => withMetadataEdit(own, edit);
      return { rack: await editRackMetadata(db, id, { apply, ifVersionMatch, dryRun }) };
    },
  };
}

/** Reads metadata that takes the place of an object's own (H30). */
function readReplacement(message: MetadataMessage | undefined): (own: Metadata) => Metadata {
  if (!message) throw invalid("metadata", "is required");
  const metadata = readMetadata(message);
  checkEditedName("metadata.name", metadata.name);
  return (own) => {
    requirePlainText({ ...metadata, rackId: null }, { ...own, rackId: null });
    return metadata;
  };
}

export function forgeMetadataHandlers({ db }: ApiContext): ForgeHandlers {
  return {
    async updateSwitchMetadata({ switchId, metadata, ifVersionMatch }) {
      const [id, apply] = [readSwitchId("switch_id", switchId?.id), readReplacement(metadata)];
      const [edited] = await editSwitchMetadata(db, [id], { apply, ifVersionMatch, alwaysCounts: true });
      if (!edited) throw notFound(`no switch has the id ${id}`);
      return {};
    },

    async updateRackMetadata({ rackId, metadata, ifVersionMatch }) {
      const [id, apply] = [readRackId("rack_id", rackId?.id), readReplacement(metadata)];
      await editRackMetadata(db, id, { apply, ifVersionMatch, alwaysCounts: true });
      return {};
    },
  };
}
