import type { RefreshServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import {
  anyOf,
  inTransaction,
  later,
  nowMicros,
  type Queryable,
  readVersions,
  requestAdoptionReadings,
  requestExplorations,
  requestNvosReadings,
  requestPlacements,
  requestVersions,
} from "@signalbox/store";
import { explorations, nvosStatuses, placements, switches } from "@signalbox/store/site";
import { eq, sql } from "drizzle-orm";
import type { ApiContext } from "../context.ts";
import { readSwitchId } from "../fields.ts";
import { invalid } from "../refusals.ts";
import { findSwitches, findSwitchIds } from "../storage/switches.ts";
import { refreshParts } from "./refresh-status.ts";
import { checkLength, criteriaOf } from "./selection.ts";

const MAX_IDS = 1000;

async function requestReadings(tx: Queryable, ids: string[]): Promise<void> {
  const rows = await tx.select({ bmcMac: switches.bmcMac }).from(switches).where(anyOf(switches.id, ids));
  const macs = rows.flatMap(({ bmcMac }) => bmcMac ?? []);
  await requestExplorations(tx, macs, "firmware");
  await requestAdoptionReadings(tx, ids);
  await requestNvosReadings(tx, macs);
  await requestPlacements(tx, ids);
  await requestVersions(tx, ids);
}

export function refreshHandlers({ db, hardware }: ApiContext): RpcHandlers<typeof RefreshServiceService> {
  return {
    async refreshSwitches({ filter }) {
      if (!filter) throw invalid("filter", "is required; an empty one means the whole site");
      const switchIds = await findSwitchIds(db, await criteriaOf(db, filter));
      const requestedAt = later(await nowMicros(db), 0);
      // In parts, so that no loop waits long for its rows.
      for (let from = 0; from < switchIds.length; from += MAX_IDS)
        await inTransaction(db, (tx) => requestReadings(tx, switchIds.slice(from, from + MAX_IDS)));
      return { switchIds, requestedAt };
    },

    async getRefresh({ switchIds, requestedAt: since }) {
      checkLength("switch_ids", switchIds, MAX_IDS);
      if (!since) throw invalid("requested_at", "is required");
      const ids = switchIds.map((id) => readSwitchId("switch_ids", id));
      const views = await findSwitches(db, { ids });
      const versions = await readVersions(db, ids);
      const rows = await db
        .select({
          id: switches.id,
          bmcGaps: sql<string | null>`${explorations.report}->>'lastExplorationError'`,
          nvosReadAt: nvosStatuses.readAt,
          placement: { failures: placements.failures, dueAt: placements.dueAt },
        })
        .from(switches)
        .leftJoin(explorations, eq(explorations.bmcMac, switches.bmcMac))
        .leftJoin(nvosStatuses, eq(nvosStatuses.id, switches.id))
        .leftJoin(placements, eq(placements.id, switches.id))
        .where(anyOf(switches.id, ids));
      const byId = new Map(rows.map((row) => [row.id, row]));
      const hasBackend = hardware.devices !== undefined;
      return {
        switches: views.flatMap((view) => {
          const row = byId.get(view.id);
          const parts = row && refreshParts({ ...row, view, versions: versions.get(view.id), hasBackend, since });
          return parts ? { switchId: view.id, switchName: view.name, parts } : [];
        }),
      };
    },
  };
}
