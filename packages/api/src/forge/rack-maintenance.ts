import { status } from "@grpc/grpc-js";
import type { MaintenanceActivityConfig, RackMaintenanceScope } from "@signalbox/proto/forge";
import { RpcError } from "@signalbox/proto/grpc";
import type { ApiContext } from "../context.ts";
import { readPlain, readRackId, readSwitchId, readText } from "../fields.ts";
import { givenManifest } from "../manifests.ts";
import { requestCycle, terminateCycle } from "../racks/requests.ts";
import { plannerFor, readToken, type Work } from "../racks/work.ts";
import { invalid } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { expectedByHeader } from "../requests/expected.ts";
import { checkLength } from "../switches/selection.ts";
import type { ForgeHandlers } from "./component-maintenance.ts";

const MAX_ENTRIES = 16;
const MAX_COMPONENT_BYTES = 64;

/** NICo's clients know a refusal about a rack's state by this code. */
function asInvalid(error: unknown): never {
  const isAboutState = error instanceof RpcError && error.code === status.FAILED_PRECONDITION;
  throw isAboutState ? new RpcError(status.INVALID_ARGUMENT, error.message, error.metadata) : error;
}

function workOf(activities: MaintenanceActivityConfig[]): Work {
  checkLength("scope.activities", activities, MAX_ENTRIES);
  const work: Work = { named: activities.length > 0 ? [] : null, components: [], force: false };
  const cases = new Set<string>();
  for (const [index, { activity }] of activities.entries()) {
    const field = `scope.activities[${index}]`;
    if (!activity) throw invalid(field, "has nothing set");
    // The power sequence is for compute trays, and does nothing to a switch.
    if (activity.$case === "powerSequence") continue;
    if (activity.$case === "configureNmxCluster") {
      work.named?.push("ConfigureNmxCluster");
      continue;
    }
    if (cases.has(activity.$case)) throw invalid(field, "repeats an update that is already in the list");
    cases.add(activity.$case);
    const token = readToken(`${field}.access_token`, activity.value.accessToken);
    if (token && work.accessToken && token !== work.accessToken)
      throw invalid(field, "has another access token than the activity before it");
    work.accessToken ??= token;
    if (activity.$case === "nvosUpdate") {
      work.named?.push("NvosUpdate");
      work.nvosManifest = givenManifest(`${field}.config_json`, activity.value.configJson);
    } else {
      const { firmwareVersion, components, forceUpdate } = activity.value;
      checkLength(`${field}.components`, components, MAX_ENTRIES);
      work.named?.push("FirmwareUpgrade");
      work.firmwareManifest = givenManifest(`${field}.firmware_version`, firmwareVersion);
      work.components = components.map((name) =>
        readPlain(`${field}.components`, readText(`${field}.components`, name.trim(), MAX_COMPONENT_BYTES)),
      );
      work.force = forceUpdate;
    }
  }
  return work;
}

/** A scope that names only machines or power shelves selects no switch, and never the whole rack. */
function switchIdsOf({ machineIds, switchIds, powerShelfIds }: RackMaintenanceScope): string[] | null {
  checkLength("scope.switch_ids", switchIds, 1_000);
  if (machineIds.length + switchIds.length + powerShelfIds.length === 0) return null;
  return switchIds.map((id) => readSwitchId("scope.switch_ids", id));
}

export function rackMaintenanceHandlers(context: ApiContext): ForgeHandlers {
  return {
    async onDemandRackMaintenance({ rackId: given, scope }, call) {
      const rackId = readRackId("rack_id", given?.id);
      const work = workOf(scope?.activities ?? []);
      const switchIds = scope ? switchIdsOf(scope) : null;
      const cycleRequest = {
        rackId,
        switchIds,
        planner: plannerFor(context, work),
        accessToken: work.accessToken,
        joins: false,
      };
      await requestCycle(context, cycleRequest, { requester: requesterOf(call), dryRun: false }).catch(asInvalid);
      return {};
    },

    async terminateRackMaintenance({ rackId }, call) {
      await terminateCycle(context, readRackId("rack_id", rackId?.id), requesterOf(call), expectedByHeader(call)).catch(
        asInvalid,
      );
      return {};
    },
  };
}
