// Firmware updates that go through the rack controller: one request for each rack.
import { status } from "@grpc/grpc-js";
import type { Activity } from "@signalbox/model";
import {
  ComponentManagerStatusCode as Code,
  type ComponentResult,
  type UpdateComponentFirmwareRequest,
  type UpdateFirmwareObjectTarget,
} from "@signalbox/proto/forge";
import { RpcError } from "@signalbox/proto/grpc";
import type { ApiContext } from "../context.ts";
import { readRackId } from "../fields.ts";
import type { FirmwareComponent } from "../hardware.ts";
import { type Download, givenManifest } from "../manifests.ts";
import { type CycleWish, requestCycle } from "../racks/requests.ts";
import { plannerFor, readToken } from "../racks/work.ts";
import { failedPrecondition, invalid } from "../refusals.ts";
import { checkLength } from "../switches/selection.ts";
import type { Found } from "./component-targets.ts";

type Verdict = Pick<ComponentResult, "status" | "error">;

const CODES: Partial<Record<status, Code>> = {
  [status.NOT_FOUND]: Code.NOT_FOUND,
  [status.INVALID_ARGUMENT]: Code.INVALID_ARGUMENT,
  [status.FAILED_PRECONDITION]: Code.INVALID_ARGUMENT,
  [status.UNAVAILABLE]: Code.UNAVAILABLE,
};

function rackRequester(
  context: ApiContext,
  request: UpdateComponentFirmwareRequest,
  update: Download & { named: Activity[]; components: string[] },
  requester: string,
): (rackId: string, switchIds: CycleWish["switchIds"]) => Promise<Verdict> {
  const { manifest, accessToken, named, components } = update;
  const work = {
    named,
    firmwareManifest: manifest,
    nvosManifest: manifest,
    components,
    force: request.forceUpdate,
    accessToken,
  };
  const planner = plannerFor(context, work);
  return async (rackId, switchIds) => {
    try {
      await requestCycle(
        context,
        { rackId, switchIds, planner, accessToken, joins: true },
        { requester, dryRun: false },
      );
      return { status: Code.SUCCESS, error: "" };
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      return { status: CODES[error.code] ?? Code.INTERNAL_ERROR, error: error.message };
    }
  };
}

/** The switches have all been discovered. No components means all. */
export async function routeSwitchUpdates(
  context: ApiContext,
  request: UpdateComponentFirmwareRequest,
  { found, wanted, download }: { found: Found[]; wanted: FirmwareComponent[]; download: Download },
  requester: string,
): Promise<ComponentResult[]> {
  const rackless = found.find(({ endpoint }) => !endpoint.record?.rackId);
  if (rackless) throw failedPrecondition(`the switch ${rackless.result.componentId} is in no rack`);
  const components = wanted.filter((component) => component !== "NVOS");
  const named: Activity[] = [];
  if (wanted.length === 0 || components.length > 0) named.push("FirmwareUpgrade");
  if (wanted.length === 0 || wanted.includes("NVOS")) named.push("NvosUpdate");

  const ask = rackRequester(context, request, { ...download, named, components }, requester);
  const results: ComponentResult[] = [];
  for (const [rackId, own] of Map.groupBy(found, ({ endpoint }) => endpoint.record?.rackId as string)) {
    const verdict = await ask(
      rackId,
      own.map(({ result }) => result.componentId as string),
    );
    results.push(...own.map(({ result }) => ({ ...result, ...verdict })));
  }
  return results;
}

export async function routeRackUpdates(
  context: ApiContext,
  request: UpdateComponentFirmwareRequest,
  target: UpdateFirmwareObjectTarget,
  requester: string,
): Promise<ComponentResult[]> {
  if (request.bypassStateController) throw invalid("bypass_state_controller", "cannot be set for racks");
  const given = target.rackIds?.rackIds ?? [];
  if (given.length === 0) throw invalid("racks.rack_ids", "is empty");
  checkLength("racks.rack_ids", given);
  const rackIds = new Set(given.map(({ id }) => readRackId("racks.rack_ids", id)));
  const manifest = givenManifest("target_version", request.targetVersion);
  const accessToken = readToken("access_token", request.accessToken);

  const ask = rackRequester(
    context,
    request,
    { manifest, accessToken, named: ["FirmwareUpgrade"], components: [] },
    requester,
  );
  const results: ComponentResult[] = [];
  for (const componentId of rackIds) results.push({ componentId, ...(await ask(componentId, null)) });
  return results;
}
