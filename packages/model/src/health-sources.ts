/** The reports that Signalbox writes itself (X38). Those without the prefix have the names that NICo gives them. */
export const OWN_SOURCES = {
  bmc: "signalbox.bmc",
  sensors: "signalbox.bmc-sensors",
  bmcLeaks: "signalbox.bmc-leak-detectors",
  nvueLeaks: "signalbox.nvue-leakage",
  trayLeak: "signalbox.tray-leak-detection",
  leakPowerOff: "signalbox.leak-power-off",
  reachability: "switch-reachability-monitor",
  rackLeak: "signalbox.rack-leak-detection",
  rackFirmware: "rack-firmware",
  rackInventory: "rack-component-inventory",
} as const;

/** The whole prefix is ours, so that a later version can add a source. */
export function isOwnSource(source: string): boolean {
  return source.startsWith("signalbox.") || Object.values<string>(OWN_SOURCES).includes(source);
}

/** NICo's clients look for leaks under the source of its health service's verdict (H09). */
export function sourcesMatching(source: string): string[] {
  return source === "hardware-health.tray-leak-detection" ? [source, OWN_SOURCES.trayLeak] : [source];
}

/** The probes of `OWN_SOURCES.bmc` that say whether the BMC could be read, and nothing of the tray's own health. */
export const BMC_CONTACT = { unreachable: "BmcUnreachable", unreadable: "BmcUnreadable" } as const;

export function isOfBmcContact({ id }: { id: string }): boolean {
  return id === BMC_CONTACT.unreachable || id === BMC_CONTACT.unreadable;
}
