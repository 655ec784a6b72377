// From the fields of one entry, in either format, to the API's message. Rules that span fields are the server's.
import { isIP } from "node:net";
import { isFiller, isFillerMac, parseMac } from "@signalbox/model";
import type { RackEntry, SwitchEntry } from "@signalbox/proto/api";
import type { ExpectedNvosInterface, ExpectedRack, ExpectedSwitch, Label, Metadata } from "@signalbox/proto/forge";
import { refuse } from "./problem.ts";

/** The API's limit, for each of switches and racks. */
export const MAX_ENTRIES = 100_000;

export interface Inventory {
  switches: SwitchEntry[];
  racks: RackEntry[];
  /** Each warning names something that was ignored, or that may be damaged. */
  warnings: Set<string>;
}

export type Fields = Record<string, unknown>;

const PLACEHOLDER = /^(n\/a|null|none|tbd|[-–—?])$/i;
const WITH_PREFIX = /^([^/]+)\/(\d{1,3})$/;
const TRUE = /^(true|yes|y|1|wahr|vrai|verdadero)$/i;
const FALSE = /^(false|no|n|0|falsch|faux|falso)$/i;

function exactText(value: unknown, field: string): string {
  if (value === undefined || value === null) return "";
  if (typeof value !== "string") refuse(`${field} must be text, in quotes`);
  if (!value.isWellFormed()) refuse(`${field} is not valid Unicode text`);
  return value;
}

function text(value: unknown, field: string): string {
  const trimmed = exactText(value, field).trim();
  if (/[\p{Cc}\u200B\uFEFF]/u.test(trimmed)) refuse(`${field} holds a line break or an invisible character`);
  return trimmed;
}

export function refusePlaceholder(value: string, field: string): void {
  if (PLACEHOLDER.test(value)) refuse(`${field} holds a placeholder; fill it in or empty it`);
}

/** Text by which something is found. */
function identifier(value: unknown, field: string): string {
  const written = text(value, field);
  refusePlaceholder(written, field);
  return written;
}

function serial(value: unknown, field: string): string {
  const written = text(value, field);
  return written && isFiller(written) ? refuse(`${field} holds filler; enter the number on the tray's label`) : written;
}

function mac(value: unknown, field: string): string {
  const written = text(value, field) || refuse(`${field} is missing`);
  const parsed = parseMac(written) ?? refuse(`${field} is not a MAC address, such as 02:00:00:01:00:0A`);
  return isFillerMac(parsed) ? refuse(`${field} holds filler: no port has the zero or the broadcast MAC`) : parsed;
}

/** The first and the last address of an IPv4 network belong to no host, unless it has only one or two. */
function isNetworkEdge(ipv4: string, prefix: number): boolean {
  const size = 2 ** (32 - prefix);
  const host = ipv4.split(".").reduce((sum, byte) => sum * 256 + Number(byte), 0) % size;
  return size > 2 && (host === 0 || host === size - 1);
}

/** NetBox writes a host's address with the length of its network's prefix. */
function address(value: unknown, field: string): string {
  const written = text(value, field);
  if (written === "") return "";
  const [, host = written, prefix] = WITH_PREFIX.exec(written) ?? [];
  const version = isIP(host);
  if (version === 0 || Number(prefix) > (version === 4 ? 32 : 128))
    refuse(`${field} is not an IP address, such as 192.0.2.7 or 192.0.2.7/24`);
  if (version === 4 && prefix && isNetworkEdge(host, Number(prefix))) refuse(`${field} names a network, not a host`);
  return host;
}

function flag(value: unknown, field: string): boolean | undefined {
  const written = typeof value === "object" && value !== null ? "?" : String(value ?? "").trim();
  if (written === "") return undefined;
  return TRUE.test(written) || (!FALSE.test(written) && refuse(`${field} must be true or false`));
}

function ports(fields: Fields): ExpectedNvosInterface[] {
  const listed = ((fields.nvos_mac_addresses ?? []) as unknown[]).map((value) => mac(value, "nvos_mac_addresses"));
  const described = ((fields.nvos_interfaces ?? []) as Fields[]).map((port) => ({
    macAddress: mac(port.mac_address, "nvos_interfaces.mac_address"),
    isPrimary: flag(port.is_primary, "nvos_interfaces.is_primary") ?? false,
  }));
  const all = described.length > 0 ? described : listed.map((macAddress) => ({ macAddress, isPrimary: false }));
  const known = new Set(all.map(({ macAddress }) => macAddress));
  if (!listed.every((macAddress) => known.has(macAddress))) {
    refuse("nvos_mac_addresses names a port that nvos_interfaces lacks");
  }
  const first = all[0] ?? refuse("an NVOS MAC is missing (nvos_interfaces or nvos_mac_addresses)");
  const primaries = all.filter(({ isPrimary }) => isPrimary).length;
  if (primaries > 1) refuse("nvos_interfaces has more than one primary port");
  if (primaries === 0) first.isPrimary = true;
  return all;
}

function metadata(fields: Fields): Metadata {
  const label = ({ key, value }: Fields): Label => ({
    key: text(key, "a label's key") || refuse("a label has no key"),
    value: exactText(value, "a label's value"),
  });
  return {
    name: identifier(fields.name, "name"),
    description: exactText(fields.description, "description"),
    labels: ((fields.labels ?? []) as Fields[]).map(label),
  };
}

/** `nvos_interfaces`, `nvos_mac_addresses` and `labels` are lists, and the metadata's fields stand beside the rest. */
export function expectedSwitch(fields: Fields): ExpectedSwitch {
  const required = (field: string, read = text): string => read(fields[field], field) || refuse(`${field} is missing`);
  const rackId = identifier(fields.rack_id, "rack_id");
  return {
    bmcMacAddress: mac(fields.bmc_mac_address, "bmc_mac_address"),
    bmcUsername: required("bmc_username"),
    bmcPassword: required("bmc_password", exactText),
    switchSerialNumber: required("switch_serial_number", serial),
    nvosInterfaces: ports(fields),
    nvosMacAddresses: [],
    nvosUsername: text(fields.nvos_username, "nvos_username") || undefined,
    nvosPassword: exactText(fields.nvos_password, "nvos_password") || undefined,
    rackId: rackId ? { id: rackId } : undefined,
    bmcIpAddress: address(fields.bmc_ip_address, "bmc_ip_address"),
    nvosIpAddress: address(fields.nvos_ip_address, "nvos_ip_address") || undefined,
    bmcRetainCredentials: flag(fields.bmc_retain_credentials, "bmc_retain_credentials"),
    metadata: metadata(fields),
  };
}

export function expectedRack(fields: Fields): ExpectedRack {
  const profile = text(fields.rack_profile_id, "rack_profile_id");
  return {
    rackId: { id: identifier(fields.rack_id, "rack_id") || refuse("rack_id is missing") },
    rackProfileId: profile ? { id: profile } : undefined,
    metadata: metadata(fields),
  };
}
