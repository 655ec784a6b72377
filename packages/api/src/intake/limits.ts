// How large a method's request may be. The guard lets only the method's role send one, so this is a role's limit too.
import { createFileRegistry, type DescMessage, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { fileDescriptorSet } from "@signalbox/proto/descriptors";
import { ruleFor } from "../access/rules.ts";

export const KIB = 2 ** 10;
const MIB = 2 ** 20;
export const MAX_LIST_ENTRIES = 100_000;

export interface Limits {
  bytes: number;
  /** The fields that are set, at any depth. Each entry of a list is one. */
  values: number;
}

const SIZES = {
  plain: { bytes: 64 * KIB, values: 1000 },
  /** 100,000 switch ids take 6 MiB. */
  lists: { bytes: 8 * MIB, values: 500_000 },
  manifest: { bytes: 32 * MIB, values: 500_000 },
  resources: { bytes: 64 * MIB, values: 500_000 },
  /** 50,000 switches take about 15 MiB. One with every label has some 70 values. */
  inventory: { bytes: 64 * MIB, values: 8_000_000 },
} satisfies Record<string, Limits>;

export interface MethodLimits extends Limits {
  /** Absent for reflection, whose messages the library defines. */
  request?: DescMessage;
}

function hasList({ fields }: DescMessage): boolean {
  return fields.some((field) => field.fieldKind === "list" || (field.message && hasList(field.message)));
}

/** Returns the function that gives the limits of a method, by its path. */
export function methodLimits(): (path: string) => MethodLimits {
  const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, fileDescriptorSet));
  return (path) => {
    const [, service = "", method] = path.split("/");
    const request = registry.getService(service)?.methods.find(({ name }) => name === method)?.input;
    const { needs, carries } = ruleFor(path) ?? {};
    return { ...SIZES[carries ?? (needs && request && hasList(request) ? "lists" : "plain")], request };
  };
}

export function describeBytes(bytes: number): string {
  return bytes < MIB ? `${bytes / KIB} KiB` : `${bytes / MIB} MiB`;
}
