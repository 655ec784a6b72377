import { createBatcher } from "@signalbox/batch";
import { type SwitchRecord, switchStateLabel } from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import { findOperations, type Queryable } from "@signalbox/store";
import { describeHolder, findHolders } from "../jobs/ledger.ts";
import type { Target } from "../jobs/nodes.ts";
import type { Step } from "./plan.ts";

/** A coolant leak cannot wait for a lock, a pause or an upgrade. */
export function isEmergency(step: Step): boolean {
  return step.kind === "power" && step.action === "power-off";
}

/** Why a direct call may not go to this switch. The ledger has the last word on its lock. */
export function whyNotDirect(record: SwitchRecord | null | undefined, step: Step): string | undefined {
  if (!record || isEmergency(step)) return undefined;
  const paused = whyPaused(record);
  if (paused) return `the switch is ${paused}`;
  const { state } = record;
  const isTaken = state.state === "reprovisioning" || state.state === "decommissioning";
  return isTaken ? `the switch is in ${switchStateLabel(state)}` : undefined;
}

/**
 * Says why a new request may not begin. An update holds no lock between its steps, and a second one that began there
 * could be overwritten by the rest of the first.
 */
export function createBusyCheck(db: Queryable): (target: Pick<Target, "id" | "bmcMac">) => Promise<string | undefined> {
  return createBatcher<Pick<Target, "id" | "bmcMac">, string | undefined>({
    maxSize: 500,
    async run(asked) {
      const macs = asked.map(({ bmcMac }) => bmcMac);
      const holders = await findHolders(db, macs);
      const open = await findOperations(db, { targets: [...macs, ...asked.map(({ id }) => id)], onlyOpen: true });
      const updates = new Map(open.filter(({ kind }) => kind === "firmware").map((update) => [update.target, update]));
      return asked.map(({ id, bmcMac }) => {
        const holder = holders.get(bmcMac);
        if (holder) return `the switch is locked by ${describeHolder(holder)}`;
        const update = updates.get(id) ?? updates.get(bmcMac);
        return update && `the firmware operation ${update.id} of ${update.requester} is still open`;
      });
    },
  });
}
