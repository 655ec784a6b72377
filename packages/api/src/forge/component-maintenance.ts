// Power and certificates, through the switch controller or straight to the backend.
import { cannot, type PowerAction, type RoutedKind } from "@signalbox/model";
import { SystemPowerControl } from "@signalbox/proto/common";
import { ComponentManagerStatusCode as Code, type ComponentResult, type ForgeService } from "@signalbox/proto/forge";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import type { ApiContext } from "../context.ts";
import { requireDevices, unimplemented } from "../hardware.ts";
import { invalid } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { directStep } from "../switches/actions.ts";
import { requestMaintenance } from "../switches/requests.ts";
import { type Found, failure, loginOverrides, namedSwitches, sendDirect, sortOut } from "./component-targets.ts";

export type ForgeHandlers = Partial<RpcHandlers<typeof ForgeService>>;

const POWER_ACTIONS: Partial<Record<SystemPowerControl, PowerAction>> = {
  [SystemPowerControl.ON]: "power-on",
  [SystemPowerControl.GRACEFUL_SHUTDOWN]: "graceful-shutdown",
  [SystemPowerControl.FORCE_OFF]: "power-off",
  [SystemPowerControl.GRACEFUL_RESTART]: "graceful-restart",
  [SystemPowerControl.FORCE_RESTART]: "restart",
  [SystemPowerControl.AC_POWERCYCLE]: "power-cycle",
};

export function isRouted({ settings }: ApiContext, request: { bypassStateController: boolean }): boolean {
  return settings.component_manager?.nv_switch_use_state_controller === true && !request.bypassStateController;
}

export function maintenanceHandlers(context: ApiContext): ForgeHandlers {
  const { hardware } = context;
  const { db } = context;

  async function route(found: Found[], kind: RoutedKind, requester: string): Promise<ComponentResult[]> {
    const ids = found.flatMap(({ endpoint }) => endpoint.record?.id ?? []);
    const filed = await requestMaintenance(db, ids, kind, { requester, dryRun: false });
    const byId = new Map(filed.map((result) => [result.record.id, result]));
    return found.map((named) => {
      const result = byId.get(named.endpoint.record?.id ?? "");
      if (!result) return failure(named, Code.INTERNAL_ERROR, "the switch has been removed");
      const code = result.record.deleted ? Code.INTERNAL_ERROR : Code.INVALID_ARGUMENT;
      return result.refusal ? failure(named, code, result.refusal) : named.result;
    });
  }

  return {
    async componentPowerControl(request, call) {
      const { direct } = requireDevices(hardware);
      const action = POWER_ACTIONS[request.action];
      if (!action) throw invalid("action", "is missing or unknown");
      const requester = requesterOf(call);
      const { found, results } = sortOut(await namedSwitches(db, request.target));
      // A switch that has not been discovered has no controller to go through.
      const goesRouted = ({ endpoint }: Found): boolean => isRouted(context, request) && endpoint.record !== null;
      const routed = found.filter(goesRouted);
      const straight = found.filter((named) => !goesRouted(named));
      const logins =
        isRouted(context, request) && straight.length === 0 ? {} : loginOverrides(request.credentialOverrides);

      const queued =
        action === "power-cycle"
          ? routed.map((named) =>
              failure(named, Code.INTERNAL_ERROR, "an AC power cycle needs bypass_state_controller"),
            )
          : await route(routed, action, requester);
      const sent = await sendDirect(direct, straight, {
        kind: action,
        requester,
        steps: [directStep(context, action)],
        logins,
      });
      if (sent.outright && routed.length === 0) throw sent.outright;
      return { results: [...results, ...queued, ...sent.results] };
    },

    async componentConfigureSwitchCertificate(request, call) {
      const { backend, direct } = requireDevices(hardware);
      if (!request.switchIds) throw invalid("switch_ids", "is required");
      const requester = requesterOf(call);
      const { found, results } = sortOut(await namedSwitches(db, { $case: "switchIds", value: request.switchIds }));
      if (isRouted(context, request)) {
        const unsupported = cannot(backend.name, "certificate");
        if (unsupported) throw unimplemented(unsupported);
        return { results: [...results, ...(await route(found, "certificate", requester))] };
      }
      const step = directStep(context, "certificate", request.domainName);
      const sent = await sendDirect(direct, found, { kind: "certificate", requester, steps: [step], logins: {} });
      // NICo's clients expect this one code for every failure of this call.
      const folded = sent.results.map((result) => (result.error ? { ...result, status: Code.INTERNAL_ERROR } : result));
      return { results: [...results, ...folded] };
    },
  };
}
