// Writes what the inventory changes of switches that exist.
import { nextVersion } from "@signalbox/model";
import { type Queryable, updateRows } from "@signalbox/store";
import { switches } from "@signalbox/store/site";
import { changeRacks } from "./change-racks.ts";
import type { Description } from "./described.ts";
import type { ExplorationSnapshot } from "./load.ts";

interface Write {
  before: Pick<ExplorationSnapshot, "record">;
  describe?: Description;
}

/** The caller has locked the switches at the revision that it loaded, and has raised that with `editSwitches`. */
export async function commitDescriptions(tx: Queryable, writes: readonly Write[], now: number): Promise<void> {
  const changes = writes.flatMap(({ before: { record }, describe }) =>
    record && describe ? { record, describe } : [],
  );
  await changeRacks(
    tx,
    changes.flatMap(({ record: { id, rackId: from }, describe: { rackId: to } }) =>
      from === to ? [] : { id, from, to },
    ),
  );
  await updateRows(
    tx,
    switches,
    "id",
    changes.map(({ record, describe }) => ({
      id: record.id,
      ...describe,
      metadataVersion: nextVersion(record.metadataVersion, now),
    })),
  );
}
