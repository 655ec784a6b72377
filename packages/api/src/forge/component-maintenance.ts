// Power and certificates, through the switch controller or straight to the backend.
import type { PowerAction, Refusal } from "@signalbox/model";
import { SystemPowerControl } from "@signalbox/proto/common";
import { ComponentManagerStatusCode as Code, type ForgeService } from "@signalbox/proto/forge";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import type { ApiContext } from "../context.ts";
import { requireDevices } from "../hardware.ts";
import { requireAbility, siteRoute, submitIntent, targetsByRoute } from "../intents/submit.ts";
import { invalid } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { componentReply, componentResults } from "./component-results.ts";
import { loginOverrides, selectSwitches } from "./component-targets.ts";

export type ForgeHandlers = Partial<RpcHandlers<typeof ForgeService>>;

const POWER_ACTIONS: Partial<Record<SystemPowerControl, PowerAction>> = {
  [SystemPowerControl.ON]: "power-on",
  [SystemPowerControl.GRACEFUL_SHUTDOWN]: "graceful-shutdown",
  [SystemPowerControl.FORCE_OFF]: "power-off",
  [SystemPowerControl.GRACEFUL_RESTART]: "graceful-restart",
  [SystemPowerControl.FORCE_RESTART]: "restart",
  [SystemPowerControl.AC_POWERCYCLE]: "power-cycle",
};

const NEEDS_BYPASS: Refusal = { code: "unsupported", message: "an AC power cycle needs bypass_state_controller" };

export function maintenanceHandlers(context: ApiContext): ForgeHandlers {
  const { db, hardware } = context;
  return {
    async componentPowerControl(request, call) {
      requireDevices(hardware);
      const action = POWER_ACTIONS[request.action];
      if (!action) throw invalid("action", "is missing or unknown");
      const selection = await selectSwitches(db, request.target);
      const targets = [...selection.found.keys()];
      const route = siteRoute(context, request.bypassStateController);
      const submitted = await submitIntent(context, {
        targets,
        intent: { kind: "power", action },
        route,
        // NICo does not even check the overrides of a routed request.
        logins: targetsByRoute(targets, route).direct && loginOverrides(request.credentialOverrides),
        requester: requesterOf(call),
        dryRun: false,
      });
      for (const result of submitted) {
        if (action === "power-cycle" && result.route === "routed") result.problem = NEEDS_BYPASS;
      }
      return componentReply(selection, submitted);
    },

    async componentConfigureSwitchCertificate(request, call) {
      requireDevices(hardware);
      if (!request.switchIds) throw invalid("switch_ids", "is required");
      const selection = await selectSwitches(db, { $case: "switchIds", value: request.switchIds });
      const route = siteRoute(context, request.bypassStateController);
      if (route === "routed") requireAbility(context, "certificate");
      const submitted = await submitIntent(context, {
        targets: [...selection.found.keys()],
        intent: { kind: "certificate", domain: request.domainName },
        route,
        requester: requesterOf(call),
        dryRun: false,
      });
      // NICo's clients expect this one code for every failure of a direct call.
      const results = componentResults(selection, submitted).map((result) =>
        route === "direct" && result.error ? { ...result, status: Code.INTERNAL_ERROR } : result,
      );
      return { results: [...selection.unknown, ...results] };
    },
  };
}
