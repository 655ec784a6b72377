import { z } from "zod";
import { COMPONENTS, type Component, MANIFEST_NAMES } from "../firmware.ts";

const filled = z.string().regex(/\S/, "expected a nonempty string");
const pathSafe = filled.regex(/^[^/\\]*$/, "must be a single path-safe component");
const optional = z.string().nullish();

const location = z.object({
  Location: optional,
  LocationType: optional,
  FileName: optional,
  Type: optional,
  Sha256: z
    .string()
    .trim()
    .regex(/^[0-9a-fA-F]{64}$/, "expected 64 hex characters")
    .nullish(),
});

const entry = z.object({
  Component: filled,
  Version: optional,
  Type: optional,
  Locations: z.array(location).default([]),
  SubComponents: z.array(z.object({ Component: filled, Version: z.string(), SKUID: optional })).default([]),
});

const entries = z.array(entry).default([]);
const board = z.object({ Type: filled, Components: z.object({ Firmware: entries, Software: entries }) });

const schema = z.object({
  ProductName: pathSafe,
  Milestones: z.tuple([z.object({ Name: pathSafe, BoardSKUs: z.array(board) })]),
});

export interface Part {
  /** As NVUE calls it. */
  name: string;
  /** As the manifest does. */
  given: string;
  version: string;
  sku: string;
}

export interface Artifact {
  component: Component;
  board: number;
  /** The package's own `Version`. */
  label: string;
  /** Empty when the entry has none. */
  type: string;
  parts: Part[];
  /** Those that RMS would download. */
  files: string[];
}

export type Manifest = { objectId: string; artifacts: Artifact[]; problem?: undefined } | { problem: string };

const RENAMED: Record<string, string> = { SMR: "FPGA", SBIOS: "BIOS" };

function filesOf(component: Component, locations: z.infer<typeof location>[], needsType: boolean): string[] {
  return locations
    .filter(({ Location, LocationType }) => Location && LocationType)
    .filter(({ Type }) => component === "nvos" || !needsType || /^(firmware|binary)$/i.test(Type ?? ""))
    .map(
      ({ FileName, Location }) =>
        FileName ||
        (Location?.replace(/[?#].*/s, "")
          .split("/")
          .pop() ??
          ""),
    );
}

/** What a manifest offers switch trays, of the given type ("prod" or "dev") or of none. */
export function readManifest(json: string, type: string, isOlderRms: boolean): Manifest {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    return { problem: "invalid manifest: not JSON" };
  }
  const { data, error } = schema.safeParse(value);
  if (!data) {
    const [issue] = error.issues;
    return { problem: `invalid manifest: ${issue?.path.join(".")}: ${issue?.message}` };
  }
  const [milestone] = data.Milestones;
  const artifacts = milestone.BoardSKUs.flatMap(({ Type, Components: { Firmware, Software } }, board) =>
    COMPONENTS.filter(() => Type.trim().toLowerCase() === "switch tray").flatMap((component) =>
      (component === "nvos" ? Software : Firmware)
        .filter((one) => one.Component === MANIFEST_NAMES[component])
        .map((one) => ({
          component,
          board,
          label: one.Version ?? "",
          type: one.Type?.trim().toLowerCase() ?? "",
          parts: one.SubComponents.filter(({ Version }) => Version.trim()).map(({ Component, Version, SKUID }) => ({
            name: RENAMED[Component.toUpperCase()] ?? Component.toUpperCase(),
            given: Component,
            version: Version.trim(),
            sku: SKUID ?? "",
          })),
          files: filesOf(component, one.Locations, !isOlderRms),
        })),
    ),
  ).filter((one) => one.type === "" || one.type === (type.toLowerCase() || "prod"));
  return { objectId: `${data.ProductName}_${milestone.Name}`, artifacts };
}

/** One thing that RMS flashes, and the package that it takes it from. */
export interface Target {
  name: string;
  artifact: Artifact;
  parts: Part[];
}

const TARGETS: Record<Component, string[]> = { bmc: ["BMC", "FPGA"], bios: ["BIOS"], cpld: ["CPLD"], nvos: [] };

/** The firmware that a filter selects, or why RMS refuses it. An empty filter selects all. */
export function selectTargets(artifacts: Artifact[], filter: string[]): Target[] | string {
  const withErot = artifacts.some(({ component, files }) => component === "bios" && files.length > 0) ? "bios" : "bmc";
  const offered = artifacts.flatMap((artifact) =>
    [...TARGETS[artifact.component], ...(artifact.component === withErot ? ["EROT"] : [])].map((name) => ({
      name,
      artifact,
      parts: artifact.parts.filter((part) => part.name.startsWith(name)),
    })),
  );
  const isNamed = ({ name, artifact }: Target, word: string): boolean =>
    [name, MANIFEST_NAMES[artifact.component]].includes(word.toUpperCase());
  const unmatched = filter.find((word) => !offered.some((target) => isNamed(target, word)));
  if (unmatched) return `component ${unmatched} has no matching manifest entry`;
  const targets = offered.filter((target) => filter.length === 0 || filter.some((word) => isNamed(target, word)));
  if (targets.length === 0) return "the manifest has no firmware for this switch";
  for (const { name, artifact } of targets) {
    if (!artifact.type) return `Type is required for component ${MANIFEST_NAMES[artifact.component]}`;
    if (targets.some((other) => other.name === name && other.artifact.board !== artifact.board))
      return `ambiguous ${name}: two boards offer it`;
  }
  return targets;
}
