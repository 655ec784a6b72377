// Lists of declarations. Each entry knows where it came from, so that a refusal can say which one is meant.
import { foreignText } from "@signalbox/model";
import type { ExpectedRack, ExpectedSwitch } from "@signalbox/proto/forge";
import { RpcError } from "@signalbox/proto/grpc";
import type { Settings } from "@signalbox/service/settings";
import { invalid } from "../refusals.ts";
import { type Leniency, type RackDeclaration, readRack, readSwitch, type SwitchDeclaration } from "./declarations.ts";

const MAX_ENTRIES = 100_000;
const MAX_ORIGIN = 300;

/** A request about a single record gives it no origin. */
export type WithOrigin<Declaration> = Declaration & { origin?: string };

export function withOrigin({ origin }: { origin?: string }, refusal: RpcError): RpcError {
  return origin ? new RpcError(refusal.code, `${origin}: ${refusal.message}`, refusal.metadata) : refusal;
}

/** Every MAC of a switch, with the field that declares it. */
export function declaredMacs({ bmcMac, nvosMacs, portsField }: SwitchDeclaration): { field: string; mac: string }[] {
  return [{ field: "bmc_mac_address", mac: bmcMac }, ...nvosMacs.map((mac) => ({ field: portsField, mac }))];
}

/** Every fixed address of a switch, with the field that declares it. */
export function declaredAddresses({ bmcIp, nvosIp }: SwitchDeclaration): { field: string; address: string }[] {
  const fields = Object.entries({ bmc_ip_address: bmcIp, nvos_ip_address: nvosIp });
  return fields.flatMap(([field, address]) => (address ? { field, address } : []));
}

interface Given<Message> {
  origin?: string;
  message?: Message;
}

/** Takes a value that only one entry of the list may have. */
type RequireUnique = (field: string, value: string, owner?: string) => void;

/** Takes the refusal of one entry, which is then left out. */
type OnRefusal = (refusal: unknown) => [];

const refuseAll: OnRefusal = (refusal) => {
  throw refusal;
};

function readEntries<Message, Declaration>(
  listField: string,
  list: Given<Message>[],
  onRefusal: OnRefusal,
  read: (message: Message, requireUnique: RequireUnique) => Declaration,
): WithOrigin<Declaration>[] {
  if (list.length > MAX_ENTRIES) throw invalid(listField, `has ${list.length} entries; the limit is ${MAX_ENTRIES}`);
  const declaredBy = new Map<string, string>();
  return list.flatMap(({ origin: given, message }, index) => {
    const origin = given ? foreignText(given.slice(-MAX_ORIGIN)) : `${listField}[${index}]`;
    const requireUnique: RequireUnique = (field, value, owner) => {
      const earlier = declaredBy.get(value);
      if (earlier) throw invalid(field, `${value} is already declared by ${earlier}`);
      declaredBy.set(value, owner ? `the switch ${owner} (${origin})` : origin);
    };
    if (!message) throw invalid(origin, "the entry is empty");
    try {
      return [{ ...read(message, requireUnique), origin }];
    } catch (error) {
      return onRefusal(error instanceof RpcError ? withOrigin({ origin }, error) : error);
    }
  });
}

export function readSwitches(
  listField: string,
  list: Given<ExpectedSwitch>[],
  leniency?: Leniency,
  onRefusal = refuseAll,
): WithOrigin<SwitchDeclaration>[] {
  return readEntries(listField, list, onRefusal, (message, requireUnique) => {
    const declared = readSwitch(message, leniency);
    for (const { field, mac } of declaredMacs(declared)) requireUnique(field, mac, declared.bmcMac);
    for (const { field, address } of declaredAddresses(declared)) requireUnique(field, address, declared.bmcMac);
    if (declared.id) requireUnique("expected_switch_id", declared.id, declared.bmcMac);
    return declared;
  });
}

export function readRacks(
  listField: string,
  list: Given<ExpectedRack>[],
  settings: Settings,
  onRefusal = refuseAll,
): WithOrigin<RackDeclaration>[] {
  return readEntries(listField, list, onRefusal, (message, requireUnique) => {
    const declared = readRack(message, settings);
    requireUnique("rack_id", JSON.stringify(declared.rackId));
    return declared;
  });
}
