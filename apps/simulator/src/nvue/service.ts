// What NVUE shows of its tray's mTLS bindings and cluster.
import { serviceStatus } from "../rms/fabric.ts";
import type { Tray } from "../tray.ts";

/** Undefined is a 404. */
type Route = (tray: Tray) => object | undefined;

const CERTIFICATE = "rms-switch-cert";
const CA = "rms-ca-cert";

function serverRoutes(path: string, service: string): Record<string, Route> {
  const mtls: Route = (tray) => (tray.boundServices.has(service) ? { "ca-certificate": CA } : {});
  return {
    [path]: (tray) => ({
      state: "enabled",
      certificate: tray.boundServices.has(service) ? CERTIFICATE : "self-signed",
      mtls: mtls(tray),
    }),
    [`${path}/mtls`]: mtls,
  };
}

function managerRoutes(app: string, isBound: (tray: Tray) => boolean): Record<string, Route> {
  const ifBound =
    (body: object): Route =>
    (tray) =>
      tray.clusterEnabled && isBound(tray) ? body : undefined;
  return {
    [`cluster/apps/${app}/manager/certificate`]: ifBound({ certificate: CERTIFICATE }),
    [`cluster/apps/${app}/manager/ca-certificate`]: ifBound({ "ca-certificate": CA }),
  };
}

/** RMS binds the fabric manager itself when it configures a fabric over mTLS. */
const hasBoundManager = ({ boundServices, fabric }: Tray): boolean =>
  boundServices.has("scale_up_fabric_manager") || (fabric !== undefined && boundServices.has("nvue_api"));

/** By path. */
export const SERVICE_ROUTES = new Map<string, Route>(
  Object.entries({
    ...serverRoutes("system/api", "nvue_api"),
    ...serverRoutes("system/gnmi-server", "scale_up_fabric_telemetry_interface"),
    ...managerRoutes("nmx-controller", hasBoundManager),
    ...managerRoutes("nmx-telemetry", ({ boundServices }) => boundServices.has("scale_up_fabric_telemetry")),
    cluster: ({ clusterEnabled }) => ({ state: clusterEnabled ? "enabled" : "disabled" }),
    "cluster/apps/nmx-controller": (tray) => (tray.clusterEnabled ? serviceStatus(tray) : undefined),
  } satisfies Record<string, Route>),
);
