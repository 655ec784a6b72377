// Intents that go straight to the backend, as one direct operation for each switch.
import { status } from "@grpc/grpc-js";
import { effectiveServices, isUnderWay, outcomeProblem, updateSteps } from "@signalbox/model";
import { type EndpointRecord, findEndpoints, storeManifest } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readPlain, readText } from "../fields.ts";
import { type DirectRequest, type DirectResult, requireDevices } from "../hardware.ts";
import { describeUpdate, downloadFor } from "./firmware.ts";
import { type Intent, type IntentRequest, type IntentResult, removed } from "./intent.ts";

const MAX_DOMAIN_BYTES = 255;
const UNRECORDED = "the backend accepted power-off; the database takes no writes, so only the log has a record of it";

type Calls = Omit<DirectRequest, "requester" | "logins">;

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
    case "firmware": {
      const { kind, source, components, force } = intent;
      if ("bundle" in source) {
        return { kind, steps: [{ kind: "bundle", version: source.bundle, components }], targetVersion: source.bundle };
      }
      const { manifest, accessToken } = await downloadFor(context, source, endpoints);
      const steps = updateSteps(await storeManifest(context.db, manifest.text), components, force) as Calls["steps"];
      return { kind, steps, accessToken, targetVersion: manifest.label };
    }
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
  { targets, intent, logins = {}, overridesIdentity, requester, dryRun }: IntentRequest,
): Promise<() => Promise<IntentResult[]>> {
  const { direct } = requireDevices(context.hardware);
  const endpoints = await findEndpoints(context.db, targets);
  const request = {
    ...(await callsFor(context, intent, [...endpoints.values()])),
    requester,
    logins,
    overridesIdentity,
  };
  const what = intent.kind === "firmware" ? describeUpdate(intent, request.targetVersion ?? "") : request.kind;

  async function send(target: string): Promise<IntentResult> {
    const endpoint = endpoints.get(target);
    if (!endpoint) return removed(target);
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
      operationId,
      joined: false,
      isUnrecorded,
      ...read,
    };
  }
  return () => Promise.all(targets.map(send));
}
