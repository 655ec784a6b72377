// RMS, NVUE and the BMC each have their own names for a tray's parts. Versions are stored under NVUE's.
import { familyOf, foreignText, NVOS, type VersionMap } from "@signalbox/model";
import { asTree, type Tree } from "@signalbox/nvue";

export type Row = [name: string, version: unknown];

/** A tray lists about fifteen, and every one becomes a series of a metric. */
const MAX_COMPONENTS = 64;
const MAX_TEXT = 100;

const REDFISH_IDS = new Map([
  ["MGX_FW_BMC_0", "BMC"],
  ["MGX_FW_FPGA_0", "FPGA"],
  ["MGX_FW_CPU_0", "BIOS"],
  ["MGX_FW_NVSWITCH_0", "ASIC"],
  ["MGX_FW_EROT_BMC_0", "EROT-BMC"],
  ["MGX_FW_EROT_CPU_0", "EROT-CPU"],
  ["MGX_FW_EROT_FPGA_0", "EROT-FPGA"],
  ["MGX_FW_EROT_NVSWITCH_0", "EROT-ASIC1"],
  ["MGX_FW_EROT_NVSWITCH_1", "EROT-ASIC2"],
]);
/** The first reads 0.00 whatever the CPLDs run, and NVUE has one entry for both ASICs. */
const PASSED_OVER = ["CPLD_0", "MGX_FW_NVSWITCH_1"];

const stored = (text: string): string => foreignText(text.trim().slice(0, MAX_TEXT));

function versionOf(component: string, given: unknown): string | null {
  const text = typeof given === "string" ? stored(given) : "";
  if (/^(n\/?a|none|unknown|)$/i.test(text)) return null;
  if (component === NVOS) return text.replace(/^nvos-/, "");
  return component === "ASIC" ? text.replaceAll("_", ".") : text;
}

export function toVersions(rows: readonly Row[]): VersionMap {
  const named = rows.slice(0, MAX_COMPONENTS).flatMap(([given, version]) => {
    const name = stored(given.toUpperCase());
    const component = REDFISH_IDS.get(name) ?? name;
    return name === "" || PASSED_OVER.includes(name) ? [] : [[component, versionOf(component, version)]];
  });
  return Object.fromEntries(named);
}

/** An inventory with gaps may lack the one root of trust that differs, and the others must not pass for all. */
export function bmcVersions(report: {
  firmwareVersions?: Record<string, string>;
  lastExplorationError?: string;
}): VersionMap {
  const versions = toVersions(Object.entries(report.firmwareVersions ?? {}));
  if (!report.lastExplorationError) return versions;
  return Object.fromEntries(Object.entries(versions).filter(([component]) => familyOf(component) !== "EROT"));
}

/** From NVUE's /platform/firmware. */
export function firmwareRows(tree: Tree): Row[] {
  return Object.entries(tree).map(([name, entry]) => [name, asTree(entry)["actual-firmware"]]);
}

/** Builds differ in whether an image is its build id, or an object that has it. */
export function buildIdOf(image: unknown): string | undefined {
  const id = typeof image === "string" ? image : asTree(image)["build-id"];
  return typeof id === "string" ? id : undefined;
}

/** From NVUE's /system/image, whose `current` is a partition's number, its name, or the build id itself. */
export function runningBuild(images: Tree): string | undefined {
  const { current } = images;
  const partition = /^(?:partition)?([12])$/.exec(String(current))?.[1];
  return buildIdOf(partition ? images[`partition${partition}`] : current);
}
