// What the API does differently for an emergency power-off (X36).
import { MaintenanceAction, type RequestMaintenanceRequest, SwitchServiceService } from "@signalbox/proto/api";
import { SystemPowerControl } from "@signalbox/proto/common";
import { type ComponentPowerControlRequest, ForgeService } from "@signalbox/proto/forge";
import type { RpcHandlers, Service } from "@signalbox/proto/grpc";
import type { ApiContext } from "./context.ts";
import { siteRoute } from "./intents/submit.ts";

export function isEmergencyCall(context: Pick<ApiContext, "settings">, path: string, request: object): boolean {
  if (path === ForgeService.componentPowerControl.path) {
    const { action, bypassStateController } = request as ComponentPowerControlRequest;
    return action === SystemPowerControl.FORCE_OFF && siteRoute(context, bypassStateController) === "direct";
  }
  const { action, direct } = request as RequestMaintenanceRequest;
  return path === SwitchServiceService.requestMaintenance.path && direct && action === MaintenanceAction.POWER_OFF;
}

type Handler = (request: object, ...rest: unknown[]) => unknown;

/** Unary handlers that serve an emergency on the reserve connection, which no flood of other calls can keep busy. */
export function withReserve<S extends Service>(
  context: ApiContext,
  service: S,
  build: (context: ApiContext) => Partial<RpcHandlers<S>>,
): Partial<RpcHandlers<S>> {
  const urgent = build({ ...context, db: context.hardware.reserve }) as Record<string, Handler>;
  const handlers = Object.entries(build(context) as Record<string, Handler>).map(([name, usual]): [string, Handler] => [
    name,
    (request, ...rest) => {
      const isUrgent = isEmergencyCall(context, service[name]?.path ?? "", request);
      return (isUrgent ? (urgent[name] as Handler) : usual)(request, ...rest);
    },
  ]);
  return Object.fromEntries(handlers) as unknown as Partial<RpcHandlers<S>>;
}
