// Whether a tray's record may go, and the end of what it leaves claimed.
import { claimOn, describeCall, describePause, isDecommissioned, unsettledCall } from "@signalbox/model";
import { type Queryable, readClaims } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { failedPrecondition } from "../refusals.ts";
import type { SwitchView } from "../storage/switches.ts";

/** The cycle would fail for the loss of a switch, and leave the others half done. */
export async function requireNoCycle(db: Queryable, bmcMac: string): Promise<void> {
  const { claim } = claimOn(await readClaims(db, [bmcMac]), bmcMac);
  if (!claim?.isOpen || claim.holder.owner.kind !== "rack") return;
  const message = `the old tray is in its rack's cycle ${claim.holder.id}; wait for that to end, or terminate it`;
  throw failedPrecondition("claimed", message, { kind: "terminate-rack", rackId: claim.holder.owner.id });
}

/** One that is already known to be silent, or to have another tray at its address, is not asked. */
async function answersAsItself({ hardware }: ApiContext, { id, state, reading }: SwitchView): Promise<boolean> {
  if (isDecommissioned(state) || !reading?.reachable || reading.problem) return false;
  return !(await hardware.devices?.identify([id]))?.has(id);
}

/** Refuses, with every reason at once, a tray that may not be the dead one, or whose loss reaches further. */
export async function requireDispensable(context: ApiContext, old: SwitchView): Promise<void> {
  const call = unsettledCall(old.claim, old.now);
  const reasons = [
    (await answersAsItself(context, old)) && "its BMC still answers as that tray, which would be left unwiped",
    old.isPrimary && "it is the rack's primary, so the fabric has no manager until it is configured again",
    old.pause && `it is ${describePause(old.pause)}`,
    call &&
      call.outcome !== "unknown" &&
      `${describeCall(call)} is still running, and may reach a tray that takes its address`,
  ].filter(Boolean);
  if (reasons.length > 0)
    throw failedPrecondition("inUse", `${old.name} is not replaced without --force: ${reasons.join("; ")}`);
}

/** Its lost jobs would otherwise keep their operations open until their deadlines, and one that never ends for good. */
export async function abandonJobs({ db, hardware, log }: ApiContext, bmcMac: string, requester: string): Promise<void> {
  const { claim } = claimOn(await readClaims(db, [bmcMac]), bmcMac);
  // Abandoning a rack's cycle would free its other switches too.
  if (!claim || claim.holder.owner.kind === "rack" || claim.holder.kind === "configuration") return;
  const outcome = await hardware.abandon({ id: claim.holder.id, requester, reason: "the tray has been replaced" });
  if (!Array.isArray(outcome)) log.warn({ bmcMac, reason: outcome.message }, "a replaced tray stays claimed");
}
