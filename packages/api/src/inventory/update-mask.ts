// Partial updates of an expected switch. The merged message is then checked like any other.
import { isDeepStrictEqual } from "node:util";
import { ExpectedSwitch, Metadata } from "@signalbox/proto/forge";
import type { RpcCall } from "@signalbox/proto/grpc";
import { invalid, quoted } from "../refusals.ts";

const MASK_HEADER = "x-nico-expected-switch-update-mask";

/** Copies one field of the request over the stored message. */
type Copy = (stored: ExpectedSwitch, request: ExpectedSwitch) => ExpectedSwitch;

function fields(...keys: (keyof ExpectedSwitch)[]): Copy {
  return (stored, request) => ({ ...stored, ...Object.fromEntries(keys.map((key) => [key, request[key]])) });
}

function metadataField(key: keyof Metadata): Copy {
  return (stored, request) => ({
    ...stored,
    metadata: Metadata.create({ ...stored.metadata, [key]: request.metadata?.[key] }),
  });
}

const CREDENTIALS = {
  bmc_username: "bmcUsername",
  bmc_password: "bmcPassword",
  nvos_username: "nvosUsername",
  nvos_password: "nvosPassword",
} as const;

const COPIES = new Map<string, Copy>([
  ...Object.entries(CREDENTIALS).map(([name, key]) => [name, fields(key)] as const),
  ["switch_serial_number", fields("switchSerialNumber")],
  ["nvos_interfaces", fields("nvosInterfaces", "nvosMacAddresses")],
  ["nvos_mac_addresses", fields("nvosInterfaces", "nvosMacAddresses")],
  ["rack_id", fields("rackId")],
  ["bmc_ip_address", fields("bmcIpAddress")],
  ["nvos_ip_address", fields("nvosIpAddress")],
  ["bmc_retain_credentials", fields("bmcRetainCredentials")],
  ["metadata.name", metadataField("name")],
  ["metadata.description", metadataField("description")],
  ["metadata.labels", metadataField("labels")],
]);

export type Merge = (stored: ExpectedSwitch) => ExpectedSwitch;

function merging(maskField: string, names: string[], request: ExpectedSwitch): Merge {
  const copies = [...new Set(names)].map((name) => {
    const copy = COPIES.get(name);
    if (!copy) throw invalid(maskField, `${quoted(name)} is not one of ${[...COPIES.keys()].join(", ")}`);
    return copy;
  });
  return (stored) => copies.reduce((merged, copy) => copy(merged, request), stored);
}

/** Undefined when the call has no mask header. */
export function headerMerge(request: ExpectedSwitch, call: RpcCall): Merge | undefined {
  const headers = call.metadata.get(MASK_HEADER);
  if (headers.length === 0) return undefined;
  return merging(MASK_HEADER, headers.join().match(/[^,\s]+/g) ?? [], request);
}

/**
 * NICo's older CLI sends no mask, and leaves empty whatever its user did not give. An update without ports is no whole
 * record, so only what it holds is changed.
 */
export function givenFieldsMerge(request: ExpectedSwitch): Merge {
  const blank = ExpectedSwitch.create({ metadata: {} });
  const isGiven = (copy: Copy): boolean => !isDeepStrictEqual(ExpectedSwitch.create(copy(blank, request)), blank);
  return (stored) => [...COPIES.values()].filter(isGiven).reduce((merged, copy) => copy(merged, request), stored);
}

export function patchMerge(request: ExpectedSwitch, mask: string[] | undefined): Merge {
  if (!mask) throw invalid("update_mask", "is required");
  for (const [name, key] of Object.entries(CREDENTIALS)) {
    if (mask.includes(name) && !request[key]) throw invalid(name, "is in the update mask, so it must not be empty");
  }
  return merging("update_mask", mask, request);
}
