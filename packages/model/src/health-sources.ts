/** The reports that Signalbox writes itself (X38). Those without the prefix have the names that NICo gives them. */
export const OWN_SOURCES = {
  bmc: "signalbox.bmc",
  sensors: "signalbox.bmc-sensors",
  bmcLeaks: "signalbox.bmc-leak-detectors",
  nvueLeaks: "signalbox.nvue-leakage",
  trayLeak: "signalbox.tray-leak-detection",
  reachability: "switch-reachability-monitor",
  rackLeak: "signalbox.rack-leak-detection",
  rackFirmware: "rack-firmware",
  rackInventory: "rack-component-inventory",
} as const;
