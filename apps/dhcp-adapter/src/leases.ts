import { isIPv4 } from "node:net";
import type { Lease } from "@signalbox/proto/api";
import type { DhcpServer } from "./server.ts";

const PER_REPORT = 5_000;
/** An Ethernet address, as both servers write it. */
export const MAC = "[0-9a-f]{2}(?::[0-9a-f]{2}){5}";
const WHOLE_MAC = new RegExp(`^${MAC}$`);
const HOSTNAME = /^[\w.-]{1,255}$/;

/** Undefined unless it is an IPv4 lease on Ethernet. The host name is the client's own text, so an odd one is dropped. */
export function reportable({ mac, address, hostname, expiresAt }: Lease): Lease | undefined {
  if (!WHOLE_MAC.test(mac) || !isIPv4(address)) return undefined;
  return { mac: mac.toUpperCase(), address, hostname: HOSTNAME.test(hostname) ? hostname : "", expiresAt };
}

const keyOf = ({ mac, address, hostname, expiresAt }: Lease): string =>
  `${mac} ${address} ${hostname} ${expiresAt?.getTime()}`;

/** Returns the function that sends the leases that are new or renewed since it last succeeded: at first, all. */
export function leaseReporter(
  read: DhcpServer["leases"],
  send: (leases: Lease[]) => Promise<unknown>,
): () => Promise<void> {
  let reported = new Set<string>();
  let unsent: Lease[] | undefined;
  return async () => {
    unsent = (await read()) ?? unsent;
    if (!unsent) return;
    const fresh = unsent.filter((lease) => !reported.has(keyOf(lease)));
    for (let from = 0; from < fresh.length; from += PER_REPORT) await send(fresh.slice(from, from + PER_REPORT));
    reported = new Set(unsent.map(keyOf));
    unsent = undefined;
  };
}
