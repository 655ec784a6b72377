// Resume and maintenance for the switches that a filter selects.
import { cannot, effectiveServices, isStuck, type MaintenanceKind } from "@signalbox/model";
import {
  MaintenanceAction,
  type RequestMaintenanceRequest,
  type RequestResult,
  type SwitchFilter,
} from "@signalbox/proto/api";
import { findEndpoints, findOperations, findSwitchIds, type Queryable, readSwitches } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readText } from "../fields.ts";
import type { DirectRequest, Step } from "../hardware.ts";
import { requireDevices, unimplemented } from "../hardware.ts";
import { invalid } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { operationMessages } from "./messages.ts";
import type { SwitchHandlers } from "./reads.ts";
import { type Asker, type Filed, requestMaintenance, requestResume } from "./requests.ts";
import { criteriaOf } from "./selection.ts";

const KINDS: Partial<Record<MaintenanceAction, MaintenanceKind>> = {
  [MaintenanceAction.POWER_ON]: "power-on",
  [MaintenanceAction.POWER_OFF]: "power-off",
  [MaintenanceAction.GRACEFUL_SHUTDOWN]: "graceful-shutdown",
  [MaintenanceAction.RESTART]: "restart",
  [MaintenanceAction.GRACEFUL_RESTART]: "graceful-restart",
  [MaintenanceAction.POWER_CYCLE]: "power-cycle",
  [MaintenanceAction.CERTIFICATE]: "certificate",
};

const MAX_DOMAIN_BYTES = 255;

/** A direct certificate binds the whole configured list: the filter for non-primary switches is the controller's. */
export function directStep({ settings }: ApiContext, kind: MaintenanceKind, domain = ""): Step {
  if (kind !== "certificate") return { kind: "power", action: kind };
  const services = effectiveServices(settings.switch_state_controller.switch_mtls_services);
  return { kind, services, domain: readText("domain_name", domain, MAX_DOMAIN_BYTES) || undefined };
}

function kindOf({ action, direct, domainName, filter }: RequestMaintenanceRequest): MaintenanceKind {
  const kind = KINDS[action];
  if (!kind) throw invalid("action", "is required");
  if (domainName && !(direct && kind === "certificate"))
    throw invalid("domain_name", "is only for a direct certificate request");
  checkNarrowed(filter);
  return kind;
}

/** So that a forgotten filter cannot disrupt a whole site. */
export function checkNarrowed(filter: SwitchFilter | undefined): void {
  if (!filter?.switches.length && !filter?.rackId && !filter?.labelSelector.trim()) {
    throw invalid("filter", "must name switches, a rack or labels");
  }
}

export async function resultsOf(db: Queryable, filed: Filed[]): Promise<{ results: RequestResult[] }> {
  const ids = filed.flatMap(({ operationId }) => operationId ?? []);
  const operations = await operationMessages(db, await findOperations(db, { ids }));
  const byId = new Map(operations.map((operation) => [operation.id, operation]));
  const results = filed.map(({ record, operationId = "", joined, refusal = "", plan }) => ({
    switchId: record.id,
    switchName: record.name,
    operation: byId.get(operationId),
    joined,
    refusal,
    plan,
  }));
  return { results };
}

export function actionHandlers(context: ApiContext): SwitchHandlers {
  const { hardware } = context;
  const { db } = context;

  async function sendDirect(ids: string[], request: DirectRequest, { dryRun }: Asker): Promise<Filed[]> {
    const { direct } = requireDevices(hardware);
    const endpoints = await findEndpoints(db, ids);
    const filed = ids.map(async (id): Promise<Filed | undefined> => {
      const endpoint = endpoints.get(id);
      if (!endpoint?.record) return undefined;
      const { answer, operationId } = dryRun
        ? { answer: await direct.check(endpoint, request), operationId: undefined }
        : await direct.start(endpoint, request);
      const refusal = operationId ? undefined : answer?.message;
      const plan = refusal ? "" : `${request.kind}, straight to the backend`;
      return { record: endpoint.record, plan, refusal, operationId, joined: false };
    });
    return (await Promise.all(filed)).filter((result) => result !== undefined);
  }

  return {
    async resumeSwitches({ filter, dryRun }, call) {
      if (!filter) throw invalid("filter", "is required; an empty one means the whole site");
      const criteria = await criteriaOf(db, filter);
      let ids = await findSwitchIds(db, criteria);
      if (!criteria.ids) ids = [...(await readSwitches(db, ids)).values()].filter(isStuck).map(({ id }) => id);
      return resultsOf(db, await requestResume(db, ids, { requester: requesterOf(call), dryRun }));
    },

    async requestMaintenance(request, call) {
      const kind = kindOf(request);
      const unsupported = cannot(requireDevices(hardware).backend.name, kind === "certificate" ? kind : "power");
      if (unsupported) throw unimplemented(unsupported);
      const asker = { requester: requesterOf(call), dryRun: request.dryRun };
      const ids = await findSwitchIds(db, await criteriaOf(db, request.filter));
      if (request.direct) {
        const step = directStep(context, kind, request.domainName);
        return resultsOf(
          db,
          await sendDirect(ids, { kind, requester: asker.requester, steps: [step], logins: {} }, asker),
        );
      }
      if (kind === "power-cycle") throw invalid("action", "a power cycle can only be direct");
      return resultsOf(db, await requestMaintenance(db, ids, kind, asker));
    },
  };
}
