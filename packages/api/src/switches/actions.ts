// Resume, maintenance and firmware updates for the switches that a filter selects.

import { type FirmwareComponent, isStuck, type MaintenanceKind, type Refusal } from "@signalbox/model";
import {
  type Expected,
  MaintenanceAction,
  type RequestMaintenanceRequest,
  type RequestResult,
  type SwitchFilter,
  type UpdateFirmwareRequest,
} from "@signalbox/proto/api";
import type { RpcCall } from "@signalbox/proto/grpc";
import { findOperations, type Queryable, readSwitches } from "@signalbox/store";
import { denied } from "../access/caller.ts";
import { callerOf } from "../access/guard.ts";
import { noteTargets } from "../audit/notes.ts";
import type { ApiContext } from "../context.ts";
import { overridesHolds } from "../holds/override.ts";
import { readBundle } from "../intents/firmware.ts";
import type { FirmwareIntent, Intent, IntentRequest } from "../intents/intent.ts";
import { readLogin } from "../intents/logins.ts";
import { requireAbility, siteRoute, submitIntent } from "../intents/submit.ts";
import { givenManifest } from "../manifests.ts";
import { readToken } from "../racks/work.ts";
import { invalid, refusalFields } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { seenSteps, seenSwitches, stepId } from "../requests/expected.ts";
import { recordTargets } from "../requests/work.ts";
import { findSwitchIds } from "../storage/switches.ts";
import { operationMessages } from "./messages.ts";
import type { SwitchHandlers } from "./reads.ts";
import { type RequestOutcome, requestResume } from "./requests.ts";
import { chosen, criteriaOf, traysOf } from "./selection.ts";

const KINDS: Partial<Record<MaintenanceAction, MaintenanceKind>> = {
  [MaintenanceAction.POWER_ON]: "power-on",
  [MaintenanceAction.POWER_OFF]: "power-off",
  [MaintenanceAction.GRACEFUL_SHUTDOWN]: "graceful-shutdown",
  [MaintenanceAction.RESTART]: "restart",
  [MaintenanceAction.GRACEFUL_RESTART]: "graceful-restart",
  [MaintenanceAction.POWER_CYCLE]: "power-cycle",
  [MaintenanceAction.CERTIFICATE]: "certificate",
};

const COMPONENTS: readonly FirmwareComponent[] = ["BMC", "CPLD", "BIOS", "NVOS"];

function kindOf({ action, direct, domainName, filter }: RequestMaintenanceRequest): MaintenanceKind {
  const kind = KINDS[action];
  if (!kind) throw invalid("action", "is required");
  if (domainName && !(direct && kind === "certificate"))
    throw invalid("domain_name", "is only for a direct certificate request");
  checkNarrowed(filter);
  return kind;
}

function emergencyOptions(
  { action, direct, bmcLogin, overrideIdentity }: RequestMaintenanceRequest,
  call: RpcCall,
): Pick<IntentRequest, "logins" | "overridesIdentity"> {
  const given = (bmcLogin && "bmc_login") || (overrideIdentity && "override_identity");
  if (given && !(direct && action === MaintenanceAction.POWER_OFF))
    throw invalid(given, "is only for a direct, forced power-off");
  const { name, role } = callerOf(call);
  if (overrideIdentity && role !== "admin")
    throw denied(`override_identity needs the role admin, and ${name} has the role ${role}`);
  return { logins: { bmc: readLogin("bmc_login", bmcLogin) }, overridesIdentity: overrideIdentity };
}

function firmwareIntentOf(request: UpdateFirmwareRequest): FirmwareIntent {
  const { manifest, bundle, accessToken, force = false } = request;
  if (manifest !== undefined && bundle !== undefined) throw invalid("bundle", "cannot be given together with manifest");
  const components = [...new Set(chosen("components", request.components, COMPONENTS))] as FirmwareComponent[];
  const source =
    bundle === undefined
      ? {
          field: "manifest",
          manifest: manifest === undefined ? undefined : givenManifest("manifest", manifest),
          accessToken: readToken("access_token", accessToken),
          expected: request.expected,
        }
      : readBundle("bundle", bundle, accessToken);
  return { kind: "firmware", source, components, force };
}

/** An empty filter selects every switch, so a disruptive request must have one. A forgotten filter then does no harm. */
export function checkNarrowed(filter: SwitchFilter | undefined): void {
  if (!filter?.switches.length && !filter?.rackId && !filter?.labelSelector.trim()) {
    throw invalid("filter", "must name switches, a rack or labels");
  }
}

type Reported = Omit<RequestOutcome, "record"> & { record: { id: string; name: string } } & Pick<
    RequestResult,
    "update" | "stepId"
  >;

/** `others` are the switches that were refused before anything was asked of them. */
export async function resultsOf(
  db: Queryable,
  asked: Reported[],
  others: ReadonlyMap<string, Refusal> = new Map(),
): Promise<{ results: RequestResult[] }> {
  const records = others.size > 0 ? await readSwitches(db, [...others.keys()]) : undefined;
  const outcomes = [
    ...asked,
    ...[...others].map(
      ([id, refusal]): Reported => ({
        record: { id, name: records?.get(id)?.name ?? "" },
        plan: "",
        joined: false,
        refusal,
      }),
    ),
  ];
  const ids = outcomes.flatMap(({ operationId }) => operationId ?? []);
  noteTargets({ switches: asked.map(({ record }) => record.id), operations: ids });
  const operations = await operationMessages(db, await findOperations(db, { ids }));
  const byId = new Map(operations.map((operation) => [operation.id, operation]));
  const results = outcomes.map(({ record, operationId = "", joined, refusal, plan, update, isUnrecorded, stepId }) => ({
    switchId: record.id,
    switchName: record.name,
    operation: byId.get(operationId),
    joined,
    ...refusalFields(refusal),
    plan,
    update,
    stepId,
    unrecorded: isUnrecorded || undefined,
  }));
  return { results };
}

export function actionHandlers(context: ApiContext): SwitchHandlers {
  const { db } = context;

  /** `missing` has the names of the targets that have not appeared. */
  async function submit(
    request: IntentRequest,
    expected?: Expected,
    missing?: Map<string, string>,
  ): Promise<{ results: RequestResult[] }> {
    const { ids: targets, refusals } = seenSwitches(expected, request.targets);
    const submitted = targets.length > 0 ? await submitIntent(context, { ...request, targets }) : [];
    const outcomes = submitted.flatMap(({ target, problem, ...result }): Reported | [] => {
      const name = missing?.get(target);
      const record = result.record ?? (name === undefined ? undefined : { id: target, name });
      return record ? { ...result, record, refusal: result.operationId ? undefined : problem } : [];
    });
    return resultsOf(db, outcomes, refusals);
  }

  return {
    async resumeSwitches({ filter, dryRun, expected }, call) {
      if (!filter) throw invalid("filter", "is required; an empty one means the whole site");
      const criteria = await criteriaOf(db, filter);
      let ids = await findSwitchIds(db, criteria);
      if (!criteria.ids)
        ids = [...(await readSwitches(db, ids)).values()]
          .filter((record) => isStuck(record) || record.passwordOwed)
          .map(({ id }) => id);
      const seen = seenSwitches(expected, ids);
      await recordTargets(db, seen.ids);
      const outcomes = await requestResume(db, seen.ids, { requester: requesterOf(call), dryRun }, seenSteps(expected));
      const told = dryRun ? outcomes.map((outcome) => ({ ...outcome, stepId: stepId(outcome.record) })) : outcomes;
      return resultsOf(db, told, seen.refusals);
    },

    async requestMaintenance(request, call) {
      const kind = kindOf(request);
      const intent: Intent =
        kind === "certificate" ? { kind, domain: request.domainName } : { kind: "power", action: kind };
      requireAbility(context, intent.kind);
      const route = request.direct ? "direct" : "routed";
      const { ids, missing } =
        request.filter && kind === "power-off" && request.direct
          ? await traysOf(db, request.filter)
          : { ids: await findSwitchIds(db, await criteriaOf(db, request.filter)), missing: undefined };
      const targets = [...ids, ...(missing?.keys() ?? [])];
      if (kind === "power-cycle" && !request.direct) throw invalid("action", "a power cycle can only be direct");
      const caller = {
        requester: requesterOf(call),
        dryRun: request.dryRun,
        overridesHolds: overridesHolds(request, call),
      };
      return submit(
        { targets, intent, route, ...emergencyOptions(request, call), ...caller },
        request.expected,
        missing,
      );
    },

    async updateFirmware(request, call) {
      const { filter, direct = false, dryRun = false } = request;
      checkNarrowed(filter);
      const intent = firmwareIntentOf(request);
      const isBundle = "bundle" in intent.source;
      requireAbility(context, isBundle ? "bundle" : "firmware");
      const targets = await findSwitchIds(db, await criteriaOf(db, filter));
      const route = siteRoute(context, direct || isBundle);
      return submit(
        {
          targets,
          intent,
          route,
          requester: requesterOf(call),
          dryRun,
          overridesHolds: overridesHolds(request, call),
        },
        request.expected,
      );
    },
  };
}
