// Reads switches afresh just before a call that would do harm to the wrong one (X34).
import { createBatcher } from "@signalbox/batch";
import type { Login } from "@signalbox/proto/internal";
import type { Settings } from "@signalbox/service/settings";
import { type Database, readIdentities } from "@signalbox/store";
import pLimit from "p-limit";
import type { Nodes } from "../jobs/nodes.ts";
import type { Check, Confirmation } from "./policy.ts";
import type { IdentityReader } from "./reader.ts";

const AT_ONCE = 128;
/** Added to the gateway's own time limit for a BMC, so that its answer arrives before this caller gives up. */
const GATEWAY_MARGIN_MS = 5_000;

/** Undefined for a switch that has left the inventory, or whose turn came too late. */
export type Confirm = (bmcMac: string, nvosLogin: Login | undefined, check: Check) => Promise<Confirmation | undefined>;

export function createConfirmer(db: Database, { signalbox }: Settings, nodes: Nodes, reader: IdentityReader): Confirm {
  const queues = { reset: pLimit(AT_ONCE), flash: pLimit(AT_ONCE), power: pLimit(AT_ONCE), request: pLimit(AT_ONCE) };
  const identityOf = createBatcher({
    maxSize: 250,
    run: (macs: string[]) => readIdentities(db, macs).then((found) => macs.map((mac) => found.get(mac))),
  });

  return (bmcMac, nvosLogin, { purpose, until, readsNvos, limitMs = signalbox.bmc.timeout + GATEWAY_MARGIN_MS }) =>
    queues[purpose](async () => {
      if (until?.aborted) return undefined;
      const [endpoint, identity] = await Promise.all([nodes.find(bmcMac), identityOf(bmcMac)]);
      if (!endpoint || !identity) return undefined;
      const subject = { ...endpoint, identity };
      const [bmc, nvos] = await Promise.all([
        reader.readBmc(subject, limitMs),
        readsNvos ? reader.readNvos(subject, nvosLogin, AbortSignal.timeout(limitMs)) : undefined,
      ]);
      return { name: endpoint.record?.name ?? bmcMac, bmc, nvos, override: identity.override };
    });
}

/** As the gate takes it. */
export function whyUnconfirmed(read: Confirmation | undefined): string | undefined {
  if (!read) return "the switch is no longer in the inventory";
  return read.bmc.kind === "confirmed" ? undefined : read.bmc.why;
}
