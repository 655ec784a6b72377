// The kinds of value that requests hold. Each reader gives the one spelling that is stored, or refuses by field name.
import { BlockList, isIP, SocketAddress } from "node:net";
import { isSwitchId, parseMac, unmapped } from "@signalbox/model";
import { invalid, quoted } from "./refusals.ts";

const MAX_LOGIN_BYTES = 1024;
export const MAX_RACK_ID_BYTES = 256;
const UUID = /^([0-9a-f]{8})(-?)([0-9a-f]{4})\2([0-9a-f]{4})\2([0-9a-f]{4})\2([0-9a-f]{12})$/;

const NOT_A_HOST = new BlockList();
NOT_A_HOST.addAddress("0.0.0.0");
NOT_A_HOST.addAddress("255.255.255.255");
NOT_A_HOST.addSubnet("224.0.0.0", 4);
NOT_A_HOST.addAddress("::", "ipv6");
NOT_A_HOST.addSubnet("ff00::", 8, "ipv6");

export function readText(field: string, text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) > maxBytes) throw invalid(field, `is longer than ${maxBytes} bytes`);
  return text;
}

function readWithout(pattern: RegExp, what: string, field: string, text: string): string {
  const control = pattern.exec(text)?.[0];
  if (!control) return text;
  const code = control.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  throw invalid(field, `holds ${what} (U+${code})`);
}

/** For text that is stored and shown to people. Text that only looks a record up may hold whatever was once stored. */
export function readPlain(field: string, text: string): string {
  return readWithout(/\p{Cc}/u, "a line break or another control character", field, text);
}

/** For a description or a reason, which may have tabs and several lines. */
export function readProse(field: string, text: string): string {
  return readWithout(/[^\P{Cc}\t\r\n]/u, "a control character", field, text);
}

/** A user name or a password. */
export function readLoginPart(field: string, text: string): string {
  return readText(field, text, MAX_LOGIN_BYTES);
}

export function readMac(field: string, text = ""): string {
  const mac = parseMac(text);
  if (!mac) throw invalid(field, text.trim() ? `${quoted(text)} is not a MAC address` : "is required");
  return mac;
}

/** The address of one host. Null when the text is empty. */
export function readAddress(field: string, text = ""): string | null {
  const address = text.trim();
  if (address === "") return null;
  const version = address.includes("%") ? 0 : isIP(address);
  if (version === 0) throw invalid(field, `${quoted(text)} is not an IP address (without a port, prefix or zone)`);
  const parsed = new SocketAddress({ address, family: version === 4 ? "ipv4" : "ipv6" });
  if (NOT_A_HOST.check(parsed)) throw invalid(field, `${address} is an unspecified, multicast or broadcast address`);
  return unmapped(parsed.address);
}

export function isUuid(text: string): boolean {
  return UUID.test(text.toLowerCase());
}

export function readUuid(field: string, text: string): string {
  const lowerCase = text.trim().toLowerCase();
  if (!UUID.test(lowerCase)) throw invalid(field, `${quoted(text)} is not a UUID`);
  return lowerCase.replace(UUID, "$1-$3-$4-$5-$6");
}

export function readRackId(field: string, text = ""): string {
  if (text.trim() === "") throw invalid(field, "must not be empty");
  return readText(field, text, MAX_RACK_ID_BYTES);
}

export function readSwitchId(field: string, text = ""): string {
  if (!isSwitchId(text)) throw invalid(field, text ? `${quoted(text)} is not a switch id` : "is required");
  return text;
}

/** A Timestamp can hold times that neither a Date nor PostgreSQL can. */
export function readTime(field: string, time: Date | undefined): Date | undefined {
  if (time && !(time.getUTCFullYear() >= 1970 && time.getUTCFullYear() <= 9999))
    throw invalid(field, "is not a time from 1970 to 9999");
  return time;
}
