// What a tray says of its versions, through NVUE and so through RMS.
import { FaultKind } from "@signalbox/proto/simulator";
import { cpldVersions } from "./firmware.ts";
import type { Tray } from "./tray.ts";
import type { World } from "./world.ts";

const EROTS = ["EROT", "EROT-ASIC1", "EROT-ASIC2", "EROT-BMC", "EROT-CPU", "EROT-FPGA"];

/** What really runs, under NVUE's names. */
export function installedFirmware({ versions, minorVersions, cpldPackages }: Tray): Record<string, string> {
  return {
    ASIC: "35.2014.4652",
    BIOS: versions.bios,
    BMC: versions.bmc,
    ...cpldVersions(versions.cpld),
    ...cpldPackages.get(versions.cpld),
    ...Object.fromEntries(EROTS.map((name) => [name, minorVersions.EROT])),
    FPGA: minorVersions.FPGA,
    SSD: "CE00A400",
  };
}

/** NVUE lists some parts with no version. */
export function reportedFirmware({ faults }: World, tray: Tray): Record<string, string | undefined> {
  const fault = faults.strike(FaultKind.VERSION_OMITTED, { trays: [tray] });
  const omitted = fault && { [fault.message.toUpperCase() || "BMC"]: undefined };
  return { ...installedFirmware(tray), transceiver: undefined, ...omitted };
}

export const buildId = ({ versions }: Tray): string => `nvos-${versions.nvos}`;

const isOtherBuild = ({ faults }: World, tray: Tray): boolean =>
  faults.strike(FaultKind.NVUE_OTHER_BUILD, { trays: [tray] }) !== undefined;

/** The partition that is not running holds an older image. */
const OLD_BUILD = "nvos-25.02.1884";

export const VERSION_ROUTES = new Map<string, (world: World, tray: Tray) => object>([
  [
    "platform/firmware",
    (world, tray) =>
      Object.fromEntries(
        Object.entries(reportedFirmware(world, tray)).map(([name, version]) => [
          name,
          { "actual-firmware": version, "fw-source": "N/A" },
        ]),
      ),
  ],
  [
    "system/image",
    (world, tray) =>
      isOtherBuild(world, tray)
        ? { current: "partition2", next: "partition2", partition1: OLD_BUILD, partition2: buildId(tray) }
        : { current: "2", next: "2", partition1: { "build-id": OLD_BUILD }, partition2: { "build-id": buildId(tray) } },
  ],
  [
    "system/version",
    (world, tray) => ({ image: isOtherBuild(world, tray) ? { "build-id": buildId(tray) } : buildId(tray) }),
  ],
]);
