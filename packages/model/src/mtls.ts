export const MTLS_SERVICES = [
  "nvue_api",
  "scale_up_fabric_telemetry",
  "scale_up_fabric_manager",
  "scale_up_fabric_telemetry_interface",
] as const;

export type MtlsService = (typeof MTLS_SERVICES)[number];

/** Binding one of these can turn the cluster on, which only a rack's primary may have. */
const PRIMARY_ONLY: readonly MtlsService[] = ["scale_up_fabric_manager", "scale_up_fabric_telemetry"];

/** An empty setting means every service. */
export function effectiveServices(configured: readonly MtlsService[]): MtlsService[] {
  return [...new Set(configured.length > 0 ? configured : MTLS_SERVICES)];
}

export function servicesForSwitch(configured: readonly MtlsService[], isPrimary: boolean): MtlsService[] {
  return effectiveServices(configured).filter((service) => isPrimary || !PRIMARY_ONLY.includes(service));
}

/** What ConfigureNmxCluster binds. It never asks for the fabric manager, which RMS binds itself. */
export function rackServices(configured: readonly MtlsService[]): {
  everySwitch: MtlsService[];
  primary: MtlsService[];
} {
  return {
    // The telemetry interface only where the setting names it: leaving the setting out does not.
    everySwitch: [
      "nvue_api",
      ...new Set(configured.filter((service) => service === "scale_up_fabric_telemetry_interface")),
    ],
    primary: effectiveServices(configured).filter((service) => service === "scale_up_fabric_telemetry"),
  };
}
