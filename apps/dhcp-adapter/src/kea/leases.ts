import type { Lease } from "@signalbox/proto/api";
import { reportable } from "../leases.ts";
import type { DhcpServer } from "../server.ts";
import type { Control } from "./control.ts";

const PAGE = 1_000;
const MIN_PAUSE_MS = 1_000;
const MAX_PAUSE_MS = 30_000;
/** Kea answers no client while it lists leases, so it gets this many times a reading's length before the next. */
const PAUSE_FACTOR = 20;
/** The other states are for leases that were declined, or that expired and were reclaimed. */
const ASSIGNED = 0;
const ENDLESS = 0xffff_ffff;

export interface KeaLease {
  "ip-address": string;
  "hw-address": string;
  hostname: string;
  /** The time of the client's last exchange, in Unix seconds. */
  cltt: number;
  "valid-lft": number;
  state: number;
}

/** Kea goes on listing a lease that has ended, and for a while even as assigned. */
export function liveLeases(listed: KeaLease[], now: Date): Lease[] {
  return listed
    .toSorted((a, b) => a.cltt - b.cltt)
    .flatMap(({ "ip-address": address, "hw-address": mac, hostname, cltt, "valid-lft": life, state }) => {
      const expiresAt = life === ENDLESS ? undefined : new Date((cltt + life) * 1000);
      if (state !== ASSIGNED || (expiresAt && expiresAt <= now)) return [];
      return reportable({ mac, address, hostname, expiresAt }) ?? [];
    });
}

async function listLeases(control: Control): Promise<KeaLease[]> {
  const all: KeaLease[] = [];
  for (;;) {
    const from = all.at(-1)?.["ip-address"] ?? "start";
    const { leases } = await control<{ leases: KeaLease[] }>("lease4-get-page", { from, limit: PAGE });
    all.push(...leases);
    if (leases.length < PAGE) return all;
  }
}

export function leaseReader(control: Control): DhcpServer["leases"] {
  let nextAt = 0;
  return async () => {
    const startedAt = performance.now();
    if (startedAt < nextAt) return undefined;
    const listed = await listLeases(control);
    const endedAt = performance.now();
    nextAt = endedAt + Math.min(MAX_PAUSE_MS, Math.max(MIN_PAUSE_MS, PAUSE_FACTOR * (endedAt - startedAt)));
    return liveLeases(listed, new Date());
  };
}
