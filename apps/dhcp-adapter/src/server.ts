// What the adapter needs of a DHCP server.
import type { Lease } from "@signalbox/proto/api";
import type { Logger } from "pino";

export interface DhcpServer {
  /** The leases that hold, with a MAC's newest last. It is undefined when there is no news since the last call. */
  leases(): Promise<Lease[] | undefined>;
  /** Resolves once these MACs, and no others, get no reply. One call at a time. */
  suppress(macs: Iterable<string>): Promise<void>;
  /** Rejects when the server cannot be steered any more, so that the adapter must end. */
  failed: Promise<never>;
  stop(): Promise<void>;
}

export interface Listener {
  log: Logger;
  /** A request from this MAC, which is in upper case, has just been left unanswered. */
  onRefusal(mac: string): void;
}
