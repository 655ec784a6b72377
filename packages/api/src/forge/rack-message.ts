// A rack as NICo's clients read it.
import { type HealthReports, maintenanceLabel, type RackState, rackStateLabel, versionTime } from "@signalbox/model";
import type { Rack } from "@signalbox/proto/forge";
import type { RackSnapshot } from "@signalbox/store";
import { metadataMessage } from "../metadata.ts";
import { healthStatusFields } from "./health.ts";
import { stateReason } from "./switch-message.ts";

function displayText(state: RackState): string {
  if (state.state === "maintenance") return `Maintenance(${maintenanceLabel(state.maintenance_state)})`;
  return state.state === "error" ? `Error(${state.cause})` : rackStateLabel(state);
}

export function rackMessage(
  { record, metadata, metadataVersion, now }: RackSnapshot,
  reports: HealthReports | undefined,
): Rack {
  const { id, state, stateVersion, createdAt } = record;
  return {
    id: { id },
    rackState: displayText(state),
    created: createdAt,
    updated: versionTime(stateVersion),
    deleted: record.deleted ?? undefined,
    metadata: metadataMessage(metadata),
    version: metadataVersion,
    config: {},
    status: {
      ...healthStatusFields("rack", reports, now),
      lifecycle: {
        state: JSON.stringify(state),
        version: stateVersion,
        stateReason: stateReason(record),
        // No rack state has an SLA. A cycle's deadlines end it instead.
        sla: { timeInStateAboveSla: false },
      },
    },
  };
}
