// UpdateComponentFirmware with racks as its target. Each rack gets a cycle that flashes its switches, NVOS aside.

import {
  ComponentManagerStatusCode as Code,
  type ComponentResult,
  type UpdateComponentFirmwareRequest,
  type UpdateFirmwareObjectTarget,
} from "@signalbox/proto/forge";
import type { ApiContext } from "../context.ts";
import { readRackId } from "../fields.ts";
import { rackUpdater } from "../intents/routed.ts";
import { givenManifest } from "../manifests.ts";
import { readToken } from "../racks/work.ts";
import { invalid } from "../refusals.ts";
import { recordTargets } from "../requests/work.ts";
import { componentResult } from "./component-results.ts";

export async function updateRacks(
  context: ApiContext,
  request: UpdateComponentFirmwareRequest,
  target: UpdateFirmwareObjectTarget,
  requester: string,
): Promise<ComponentResult[]> {
  if (request.bypassStateController) throw invalid("bypass_state_controller", "cannot be set for racks");
  const given = target.rackIds?.rackIds ?? [];
  if (given.length === 0) throw invalid("racks.rack_ids", "is empty");
  const rackIds = new Set(given.map(({ id }) => readRackId("racks.rack_ids", id)));
  const manifest = givenManifest("target_version", request.targetVersion);
  const accessToken = readToken("access_token", request.accessToken);

  const update = rackUpdater(
    context,
    { manifest, accessToken, named: ["FirmwareUpgrade"], components: [], force: request.forceUpdate },
    { requester, dryRun: false },
  );
  await recordTargets(context.db, [...rackIds]);
  const results: ComponentResult[] = [];
  for (const componentId of rackIds) {
    const named = { result: { componentId, status: Code.SUCCESS, error: "" } };
    results.push(componentResult(named, { ...(await update(componentId, null)), route: "routed" }));
  }
  return results;
}
