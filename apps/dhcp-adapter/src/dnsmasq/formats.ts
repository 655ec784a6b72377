// The three texts through which dnsmasq is followed and steered: its log, its lease file and its hosts file.
import type { Lease } from "@signalbox/proto/api";
import { MAC, reportable } from "../leases.ts";

/** On standard error a line has no date. Other lines echo a client's text, so each pattern spans a whole line. */
const PREFIX = String.raw`^(?:\w{3} [ \d]\d [\d:]{8} )?dnsmasq(?:-dhcp)?(?:\[\d+\])?: `;
const REFUSAL = new RegExp(
  String.raw`${PREFIX}(?:\d+ )?DHCP(?:DISCOVER|REQUEST)\([^\s()]+\) (?:[\d.]+ )?(${MAC}) ignored$`,
);
const MESSAGE = new RegExp(`${PREFIX}(.*)$`);
const LEASE = new RegExp(String.raw`^(\d{1,11}) (${MAC}) (\S+) (\S+) \S+$`);

/** The MAC whose request this line of the log says was left unanswered. */
export function refusedMac(line: string): string | undefined {
  return REFUSAL.exec(line)?.[1]?.toUpperCase();
}

/** Whether this line says that the hosts file has been read, or why it was not. Undefined for any other line. */
export function readingOf(line: string, hostsFile: string): "read" | Error | undefined {
  const message = MESSAGE.exec(line)?.[1] ?? "";
  if (message === `read ${hostsFile}`) return "read";
  const failures = ["cannot read", "cannot access"].map((failure) => `${failure} ${hostsFile}: `);
  return failures.some((failure) => message.startsWith(failure)) ? new Error(`dnsmasq ${message}`) : undefined;
}

/** dnsmasq rewrites the file in place, so a last line without its end is left for the next reading. */
export function leaseLines(text: string): string[] {
  return text.split("\n").slice(0, -1);
}

/** Undefined for a line that is not an IPv4 lease on Ethernet. */
export function parseLease(line: string): Lease | undefined {
  const [, expiry, mac = "", address = "", hostname = ""] = LEASE.exec(line) ?? [];
  return reportable({
    mac,
    address,
    hostname,
    expiresAt: expiry === "0" ? undefined : new Date(Number(expiry) * 1000),
  });
}

export function hostsText(macs: Iterable<string>): string {
  return Array.from(macs, (mac) => `${mac.toLowerCase()},ignore\n`).join("");
}
