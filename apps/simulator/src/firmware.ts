import type { Versions } from "@signalbox/proto/simulator";

export type Component = keyof Versions;

/** In the order that an NSM bundle installs them. */
export const COMPONENTS: readonly Component[] = ["bmc", "cpld", "bios", "nvos"];

export const FACTORY_VERSIONS: Readonly<Versions> = {
  bmc: "88.0002.1950",
  cpld: "0.00",
  bios: "0ACTV_00.01.022",
  nvos: "25.02.2344",
};

/** The bundles stored on NSM, which are also RMS's catalogue. */
export const BUNDLES: ReadonlyMap<string, Readonly<Versions>> = new Map([
  ["1.0.0", FACTORY_VERSIONS],
  ["2.0.0", { bmc: "88.0002.2010", cpld: "0.01", bios: "0ACTV_00.01.030", nvos: "25.02.4282" }],
]);

export const MANIFEST_NAMES: Readonly<Record<Component, string>> = {
  bmc: "BMC+FPGA+EROT",
  cpld: "CPLD",
  bios: "SBIOS+EROT",
  nvos: "NVOS",
};

/** An RMS manifest that takes a switch to these versions. Its object id is `SIM_<milestone>`. */
export function firmwareManifest(milestone: string, versions: Partial<Versions>): string {
  const entries = (components: Component[], extension: string): object[] =>
    components
      .filter((component) => versions[component])
      .map((component) => {
        const FileName = `${component}-${versions[component]}.${extension}`;
        return {
          Component: MANIFEST_NAMES[component],
          Version: versions[component],
          Type: "Prod",
          Locations: [{ Location: `http://127.0.0.1/firmware/${FileName}`, LocationType: "HTTP", FileName }],
        };
      });
  const Components = { Firmware: entries(["bmc", "cpld", "bios"], "fwpkg"), Software: entries(["nvos"], "bin") };
  return JSON.stringify({
    ProductName: "SIM",
    Milestones: [{ Name: milestone, BoardSKUs: [{ Type: "Switch Tray", Components }] }],
  });
}
