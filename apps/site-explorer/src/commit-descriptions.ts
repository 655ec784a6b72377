// Writes what the inventory changes of switches that exist, and tells subscribers of names, racks and addresses.
import { isDeepStrictEqual } from "node:util";
import { metadataOf, nextVersion, outdatesFindings } from "@signalbox/model";
import {
  type ExplorationRecord,
  enqueue,
  publishConditions,
  publishSwitchDetails,
  type Queryable,
  republishTopics,
  requestMatching,
  siteOutbox,
  updateRows,
  wakeUp,
} from "@signalbox/store";
import { switches } from "@signalbox/store/site";
import { changeRacks } from "./change-racks.ts";
import type { Description } from "./described.ts";
import type { ExplorationSnapshot } from "./load.ts";

interface Write {
  before: Pick<ExplorationSnapshot, "record">;
  exploration: ExplorationRecord;
  create?: { id: string };
  describe?: Description;
  ports: unknown[];
  lostPorts: string[];
}

/**
 * The caller has written the ports. It has locked the switches at the revision that it loaded, and has raised that with
 * `editSwitches`.
 */
export async function commitDescriptions(tx: Queryable, writes: readonly Write[], now: number): Promise<void> {
  const changes = writes.flatMap(({ before: { record }, describe }) =>
    record && describe ? { record, describe } : [],
  );
  await updateRows(
    tx,
    switches,
    "id",
    changes.map(({ record, describe: { rackId, ...metadata } }) => {
      const isSame = rackId === record.rackId && isDeepStrictEqual(metadataOf(metadata), metadataOf(record));
      const metadataVersion = isSame ? record.metadataVersion : nextVersion(record.metadataVersion, now);
      return { id: record.id, ...metadata, metadataVersion };
    }),
  );
  await changeRacks(
    tx,
    changes.flatMap(({ record, describe: { rackId: to, name } }) =>
      record.rackId === to ? [] : { record: { ...record, name }, to },
    ),
    now,
  );
  await requestMatching(
    tx,
    changes.map(({ record }) => record.bmcMac),
  );
  // Every event names the switch and its rack.
  const retold = changes.flatMap(({ record, describe }) =>
    describe.name === record.name && describe.rackId === record.rackId ? [] : record.id,
  );
  await publishConditions(tx, retold);
  await republishTopics(tx, "switch", retold);
  // Its controller judges the tray again. The next probe makes up for a wake-up that is lost.
  await enqueue(
    tx,
    siteOutbox,
    writes.flatMap(({ before: { record }, exploration }) =>
      record && outdatesFindings(record, exploration) ? wakeUp("switch", record.id) : [],
    ),
  );
  await publishSwitchDetails(
    tx,
    writes.flatMap(({ before, create, describe, ports, lostPorts }) =>
      create || describe || ports.length + lostPorts.length > 0 ? ((create ?? before.record)?.id ?? []) : [],
    ),
  );
}
