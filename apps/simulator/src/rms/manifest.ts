import { z } from "zod";
import { COMPONENTS, type Component, MANIFEST_NAMES } from "../firmware.ts";

const entries = z
  .array(
    z.object({
      Component: z.string(),
      Version: z.string().min(1),
      Type: z.string(),
      Locations: z.array(z.object({ Location: z.string(), FileName: z.string() })),
    }),
  )
  .default([]);

const board = z.object({ Type: z.string(), Components: z.object({ Firmware: entries, Software: entries }) });

const schema = z.object({
  ProductName: z.string().min(1),
  Milestones: z.tuple([z.object({ Name: z.string().min(1), BoardSKUs: z.array(board) })]),
});

export interface Artifact {
  component: Component;
  version: string;
  files: string[];
}

export type Manifest = { objectId: string; artifacts: Artifact[]; problem?: undefined } | { problem: string };

/** What a manifest offers switch trays, of the given type ("prod" or "dev"). */
export function readManifest(json: string, type: string): Manifest {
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
  const artifacts = milestone.BoardSKUs.filter((sku) => sku.Type === "Switch Tray")
    .flatMap(({ Components }) => [...Components.Firmware, ...Components.Software])
    .filter((entry) => entry.Type.toLowerCase() === type.toLowerCase())
    .flatMap((entry) =>
      COMPONENTS.filter((component) => MANIFEST_NAMES[component] === entry.Component).map((component) => ({
        component,
        version: entry.Version,
        files: entry.Locations.map((location) => location.FileName),
      })),
    );
  return { objectId: `${data.ProductName}_${milestone.Name}`, artifacts };
}
