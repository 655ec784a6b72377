// Lends a switch's lock to the config controller. Its writes are safe to repeat, so the ledger keeps no record of them.
import type { BusService } from "@signalbox/bus";
import type { LockServiceService } from "@signalbox/proto/internal";
import { type Database, findEndpoints } from "@signalbox/store";
import { calls } from "@signalbox/store/ledger";
import { and, eq, not } from "drizzle-orm";
import { createBusyCheck } from "../direct/interlock.ts";
import { admit, describeHolder } from "./ledger.ts";

const LENT = eq(calls.waiterKind, "resource");

export function lockHandlers(db: Database): BusService<typeof LockServiceService> {
  const whyBusy = createBusyCheck(db);
  return {
    async lockSwitch({ key, switchId, resourceId, action, leaseMs }) {
      const bmcMac = (await findEndpoints(db, [switchId])).get(switchId)?.expected.bmcMac;
      if (!bmcMac) return { refusal: "the switch has been removed" };
      const node = { id: switchId, bmcMac };
      const busy = await whyBusy(node);
      if (busy) return { refusal: busy };
      // Locks that lapsed.
      await db.delete(calls).where(and(LENT, eq(calls.nodeId, switchId), not(calls.holdsLock)));
      const [admission] = await admit(
        db,
        [{ key, action, waiter: { kind: "resource", id: resourceId }, nodes: [node] }],
        leaseMs,
      );
      if (admission?.kind === "admitted") return { refusal: "" };
      const holder = admission?.kind === "locked" ? admission.holder : undefined;
      return { refusal: `the switch is locked by ${holder ? describeHolder(holder) : "another call"}` };
    },

    async unlockSwitch({ key }) {
      await db.delete(calls).where(and(LENT, eq(calls.key, key)));
      return {};
    },
  };
}
