import { MaintenanceAction, type RequestMaintenanceRequest, SwitchServiceService } from "@signalbox/proto/api";
import { SystemPowerControl } from "@signalbox/proto/common";
import { type ComponentPowerControlRequest, ForgeService } from "@signalbox/proto/forge";

/** Whether a request may be an emergency power-off (X36). The site file decides whether NICo's call is a direct one. */
export function mayBeEmergency(path: string, request: object): boolean {
  if (path === ForgeService.componentPowerControl.path)
    return (request as ComponentPowerControlRequest).action === SystemPowerControl.FORCE_OFF;
  const { action, direct } = request as RequestMaintenanceRequest;
  return path === SwitchServiceService.requestMaintenance.path && direct && action === MaintenanceAction.POWER_OFF;
}
