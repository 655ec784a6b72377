// Trays that another manager has brought up.
import type { InService } from "@signalbox/proto/simulator";
import type { Issuer, Tray } from "./tray.ts";

const EVERY_SWITCH = ["nvue_api", "scale_up_fabric_telemetry_interface"];
const PRIMARY = [...EVERY_SWITCH, "scale_up_fabric_manager", "scale_up_fabric_telemetry"];

export function putInService(tray: Tray, { fabricTopology, withoutMtls }: InService, issuer: Issuer): void {
  tray.leaveFabric();
  if (fabricTopology) {
    tray.clusterEnabled = true;
    tray.fabric = { topologyType: fabricTopology, extraStaticConfigs: [] };
  }
  tray.boundServices.clear();
  if (withoutMtls) return;
  for (const service of fabricTopology ? PRIMARY : EVERY_SWITCH) tray.boundServices.add(service);
  tray.issueCertificate(issuer);
}
