// What may still reach a switch, for those who have just paused it or terminated its rack's cycle.
import {
  type Claims,
  claimOn,
  describeCall,
  describeClaim,
  type SwitchRecord,
  switchTitle,
  unsettledCall,
} from "@signalbox/model";
import { type Queryable, readClaims } from "@signalbox/store";

/** Undefined when no call is unsettled. */
export function callUnderWay(claims: Claims, { bmcMac }: SwitchRecord): string | undefined {
  const { claim, now } = claimOn(claims, bmcMac);
  const call = unsettledCall(claim, now);
  if (!claim || !call) return undefined;
  const { kind, owner } = claim.holder;
  if (kind === "configuration") return describeClaim(claim, now);
  return owner.kind === "switch" ? describeCall(call) : `${describeCall(call)} of the ${owner.kind} ${owner.id}`;
}

export async function callsUnderWay(db: Queryable, switches: SwitchRecord[]): Promise<string[]> {
  const claims = await readClaims(
    db,
    switches.map(({ bmcMac }) => bmcMac),
  );
  return switches.flatMap((one) => {
    const call = callUnderWay(claims, one);
    return call ? `the switch ${switchTitle(one)} is busy with ${call}` : [];
  });
}
