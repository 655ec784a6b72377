// Intents that go straight to the backend, as one direct operation for each switch.

import { status } from "@grpc/grpc-js";
import { effectiveServices, isUnderWay, outcomeProblem } from "@signalbox/model";
import { type EndpointRecord, findEndpoints } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readPlain, readText } from "../fields.ts";
import { type DirectResult, requireDevices } from "../hardware.ts";
import { currentAttempt } from "../requests/work.ts";
import { directUpdate, updateReport } from "../versions/reports.ts";
import { type Calls, directUpdateFor } from "./direct-update.ts";
import { describeUpdate } from "./firmware.ts";
import { type Intent, type IntentRequest, type IntentResult, refused, removed } from "./intent.ts";

const MAX_DOMAIN_BYTES = 255;
const UNRECORDED = "the backend accepted power-off; the database takes no writes, so only the log has a record of it";

async function callsFor(context: ApiContext, intent: Intent, endpoints: EndpointRecord[]): Promise<Calls> {
  switch (intent.kind) {
    case "power":
      return { kind: intent.action, steps: [intent] };
    case "certificate": {
      // A direct call binds the whole configured list, since only the controller filters it for non-primary switches.
      const services = effectiveServices(context.settings.switch_state_controller.switch_mtls_services);
      const domain =
        readPlain("domain_name", readText("domain_name", intent.domain ?? "", MAX_DOMAIN_BYTES)) || undefined;
      return { kind: "certificate", steps: [{ kind: "certificate", services, domain }] };
    }
    case "firmware":
      return directUpdateFor(context, intent, endpoints);
  }
}

/** The only place in the API that reads the answer to a direct call. */
function readAnswer(answer: DirectResult["answer"]): Pick<IntentResult, "problem" | "status"> {
  const { outcome, message, refusal, isBackendDown } = answer;
  if (outcome === "completed" || isUnderWay(outcome)) return {};
  const problem = refusal ?? { code: outcomeProblem(outcome), message };
  return isBackendDown ? { problem, status: status.UNAVAILABLE } : { problem };
}

/** Does all that could refuse the whole request, and returns the function that sends it. */
export async function prepareDirect(
  context: ApiContext,
  { targets, intent, logins = {}, overridesIdentity, overridesHolds, requester, dryRun }: IntentRequest,
): Promise<() => Promise<IntentResult[]>> {
  const { direct } = requireDevices(context.hardware);
  const endpoints = await findEndpoints(context.db, targets);
  const { updateOf, ...calls } = await callsFor(context, intent, [...endpoints.values()]);
  const what = intent.kind === "firmware" ? describeUpdate(intent, calls.targetVersion ?? "") : calls.kind;

  async function send(target: string): Promise<IntentResult> {
    const endpoint = endpoints.get(target);
    if (!endpoint) return removed(target);
    const update = updateOf?.(endpoint);
    if (update && "code" in update) return refused(target, update, endpoint.record ?? undefined);
    const request = {
      ...calls,
      update,
      requester,
      logins,
      overridesIdentity,
      overridesHolds,
      attempt: currentAttempt(),
    };
    const { answer, operationId }: Partial<DirectResult> = dryRun
      ? { answer: await direct.check(endpoint, request) }
      : await direct.start(endpoint, request);
    const read = answer && readAnswer(answer);
    const plan = read?.problem && !operationId ? "" : `${what}, straight to the backend`;
    const isUnrecorded = answer?.outcome === "completed" && !operationId;
    return {
      target,
      record: endpoint.record ?? undefined,
      plan: isUnrecorded ? UNRECORDED : plan,
      update: dryRun && plan && update ? updateReport([directUpdate(update, calls.targetVersion)]) : undefined,
      operationId,
      joined: false,
      isUnrecorded,
      ...read,
    };
  }
  return () => Promise.all(targets.map(send));
}
