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

/** What comes in the packages of the BMC and the BIOS beside them. */
export const MINOR_VERSIONS: Readonly<Record<"FPGA" | "EROT", string>> = { FPGA: "0.1A", EROT: "01.04.0026.0000_n04" };

/** What the four CPLDs report after a package of this version. */
export function cpldVersions(version: string): Record<string, string> {
  const revision = version.replaceAll(".", "").padStart(4, "0");
  return Object.fromEntries([1, 2, 3, 4].map((index) => [`CPLD${index}`, `CPLD00037${index}_REV${revision}`]));
}

const SUB_COMPONENTS: Record<Component, (version: string) => Record<string, string>> = {
  bmc: (BMC) => ({ BMC, SMR: MINOR_VERSIONS.FPGA, EROT: MINOR_VERSIONS.EROT }),
  cpld: cpldVersions,
  bios: (SBIOS) => ({ SBIOS, EROT: MINOR_VERSIONS.EROT }),
  nvos: () => ({ QM3: "35_2014_4652" }),
};

function entryOf(component: Component, version: string): object {
  const isImage = component === "nvos";
  const FileName = isImage ? `nvos-amd64-${version}.bin` : `${component}-${version}.fwpkg`;
  const Location = `http://127.0.0.1/firmware/${FileName}`;
  return {
    Component: MANIFEST_NAMES[component],
    Version: isImage || component === "cpld" ? version : `SIM-${component}_${version}`,
    Type: "Prod",
    Locations: [{ Location, LocationType: "HTTP", FileName, Type: isImage ? "Binary" : "Firmware" }],
    SubComponents: Object.entries(SUB_COMPONENTS[component](version)).map(([Component, Version]) => ({
      Component,
      Version,
    })),
  };
}

/** An RMS manifest that takes a switch to these versions. Its object id is `SIM_<milestone>`. */
export function firmwareManifest(milestone: string, versions: Partial<Versions>): string {
  const entries = (...components: Component[]): object[] =>
    components.flatMap((component) => (versions[component] ? entryOf(component, versions[component]) : []));
  const Components = { Firmware: entries("bmc", "cpld", "bios"), Software: entries("nvos") };
  return JSON.stringify({
    ProductName: "SIM",
    Milestones: [{ Name: milestone, BoardSKUs: [{ Type: "Switch Tray", Components }] }],
  });
}
