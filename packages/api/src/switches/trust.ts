// What an admin can say about a switch's identity (X34).

import { busClient } from "@signalbox/bus";
import { GatewayServiceService } from "@signalbox/proto/internal";
import {
  inTransaction,
  later,
  lockAddresses,
  nowMicros,
  type Queryable,
  readIdentities,
  requestExplorations,
  updateRows,
} from "@signalbox/store";
import { identities, switches } from "@signalbox/store/site";
import { eq, sql } from "drizzle-orm";
import type { ApiContext } from "../context.ts";
import { failedPrecondition, invalid, notFound } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { requireSeenDoubts } from "../requests/expected.ts";
import { wakeSwitches } from "../storage/inventory.ts";
import { identityMessage } from "./messages.ts";
import { checkedReason } from "./pause.ts";
import type { SwitchHandlers } from "./reads.ts";
import { switchOrExpected } from "./selection.ts";

const OVERRIDE_SECONDS = { usual: 3600, most: 24 * 3600 };

function overrideMs(seconds: number | undefined): number {
  if (seconds === 0 || (seconds ?? 0) > OVERRIDE_SECONDS.most)
    throw invalid("seconds", "must be from 1 second to 24 hours");
  return (seconds ?? OVERRIDE_SECONDS.usual) * 1000;
}

export async function bmcMacOf(db: Queryable, name: string): Promise<string> {
  const { bmcMac } = await switchOrExpected(db, name);
  if (!bmcMac) throw failedPrecondition("incomplete", "the switch has no BMC MAC");
  return bmcMac;
}

export function trustHandlers({ db, bus, log }: ApiContext): SwitchHandlers {
  const gateway = busClient(bus, GatewayServiceService, { name: "bmc-gateway", timeoutMs: 10_000 });
  return {
    async trustBmc(request, call) {
      const bmcMac = await bmcMacOf(db, request.switch);
      requireSeenDoubts(request.expected, (await readIdentities(db, [bmcMac])).get(bmcMac)?.doubts ?? []);
      const { pin } = await gateway.forgetBmc({ mac: bmcMac });
      log.info({ audit: true, bmcMac, pin, requester: requesterOf(call) }, "dropped a BMC's pinned certificate");
      await inTransaction(db, (tx) => requestExplorations(tx, [bmcMac]));
      return { bmcMac, droppedPin: pin };
    },

    async trustNvos(request) {
      const bmcMac = await bmcMacOf(db, request.switch);
      const before = (await readIdentities(db, [bmcMac])).get(bmcMac);
      requireSeenDoubts(request.expected, before?.doubts ?? []);
      await updateRows(db, identities, "bmcMac", [{ bmcMac, nvosSerial: null }], sql`due_at = now()`);
      return { bmcMac, droppedSerialNumber: before?.nvosSerial ?? "" };
    },

    async overrideIdentity({ lift, ...request }, call) {
      const wanted = lift ? null : { by: requesterOf(call), reason: checkedReason(request.reason) };
      const forMs = overrideMs(request.seconds);
      const bmcMac = await bmcMacOf(db, request.switch);
      const identity = await inTransaction(db, async (tx) => {
        await lockAddresses(tx);
        await wakeSwitches(tx, eq(switches.bmcMac, bmcMac));
        const known = (await readIdentities(tx, [bmcMac])).get(bmcMac);
        if (!known) throw notFound("the switch has been removed");
        const { bmcIp, nvosIp, doubts } = known;
        if (wanted) requireSeenDoubts(request.expected, doubts);
        const until = later(await nowMicros(tx), forMs).toISOString();
        const override = wanted && {
          ...wanted,
          until,
          bmcIp,
          nvosIp,
          covers: doubts.map(({ code, port, seen }) => ({ code, port, seen })),
        };
        await updateRows(tx, identities, "bmcMac", [{ bmcMac, override }]);
        return { ...known, override };
      });
      log.warn(
        { audit: true, bmcMac, requester: requesterOf(call), override: identity.override },
        "changed the override of an identity check",
      );
      return { bmcMac, identity: identityMessage(identity) };
    },
  };
}
