// The one path of a request for power, a certificate or firmware. forge.Forge and signalbox.v1 only translate.

import { type ActionKind, cannot, isSwitchId } from "@signalbox/model";
import { noteTargets } from "../audit/notes.ts";
import type { ApiContext } from "../context.ts";
import { requireDevices, unimplemented } from "../hardware.ts";
import { recordTargets } from "../requests/work.ts";
import { prepareDirect } from "./direct.ts";
import type { IntentRequest, IntentResult, Route } from "./intent.ts";
import { submitRouted } from "./routed.ts";

/** The route of a request that leaves the choice to the site file, unless it bypasses the controllers. */
export function siteRoute({ settings }: Pick<ApiContext, "settings">, bypasses: boolean): Route {
  return settings.component_manager?.nv_switch_use_state_controller && !bypasses ? "routed" : "direct";
}

/** A route that the request does not take is absent. A switch that has not been discovered has no controller. */
export function targetsByRoute(targets: string[], route: Route): Partial<Record<Route, string[]>> {
  if (route === "direct") return { direct: targets };
  return Object.groupBy(targets, (target) => (isSwitchId(target) ? "routed" : "direct"));
}

export function requireAbility({ hardware }: ApiContext, kind: ActionKind): void {
  const unable = cannot(requireDevices(hardware).backend.name, kind);
  if (unable) throw unimplemented(unable);
}

export interface SubmittedResult extends IntentResult {
  /** The route that this switch took. */
  route: Route;
}

/** Gives a result for each target, the routed ones first. A request that is refused as a whole has started nothing. */
export async function submitIntent(context: ApiContext, request: IntentRequest): Promise<SubmittedResult[]> {
  const { routed, direct } = targetsByRoute(request.targets, request.route);
  const sendDirect = direct && (await prepareDirect(context, { ...request, targets: direct }));
  await recordTargets(context.db, request.targets);
  const queued = routed ? await submitRouted(context, { ...request, targets: routed }) : [];
  const sent = (await sendDirect?.()) ?? [];
  const results = [...queued, ...sent];
  noteTargets({ switches: request.targets, operations: results.flatMap(({ operationId }) => operationId ?? []) });
  const by = (route: Route) => (result: IntentResult) => ({ ...result, route });
  return [...queued.map(by("routed")), ...sent.map(by("direct"))];
}
