// The steps of decommissioning that keep the explorer and DHCP away from the switch.
import { needsDhcpAcknowledgement, type SwitchState } from "@signalbox/model";
import type { SuppressionFacts, WantedSuppression } from "@signalbox/store";
import { moveTo, type Patch, type SwitchDecision, type SwitchFacts, wait } from "../decision.ts";

/** How long a DHCP server is given to load a suppression, so that the restart cannot win a fresh lease. */
const LOAD_WAIT_MS = 10_000;

function withFacts(mac: string, onReply: (facts: SuppressionFacts) => SwitchDecision): SwitchDecision {
  return { kind: "call", name: "readSuppressions", request: mac, onReply };
}

function suppressing({ record }: SwitchFacts, mac: string, subsystem: WantedSuppression["subsystem"]): Patch {
  return { suppress: [{ mac, subsystem, reason: `decommissioning the switch ${record.id}` }] };
}

function isWaived({ record }: SwitchFacts): boolean {
  return record.resolution?.choice === "waive";
}

/** Waits until the explorer leaves the BMC alone, so that no probe runs during the resets (S58). */
export function suppressExplorer(facts: SwitchFacts, mac: string, next: SwitchState): SwitchDecision {
  const patch = suppressing(facts, mac, "site_explorer");
  return withFacts(mac, ({ siteExplorer }) => {
    if (siteExplorer?.acknowledgedAt) return moveTo(next);
    if (isWaived(facts)) return moveTo(next, patch);
    return {
      kind: "wait",
      reason: `the site explorer has not yet acknowledged that it leaves the BMC ${mac} alone`,
      patch,
    };
  });
}

/** Has DHCP refuse the MAC, and gives the DHCP server a limited time to load that (S65, S69). */
export function suppressDhcp(facts: SwitchFacts, mac: string, next: SwitchState): SwitchDecision {
  const patch = suppressing(facts, mac, "dhcp");
  return withFacts(mac, ({ dhcp, hasFollower }) => {
    const leftMs = LOAD_WAIT_MS - (dhcp ? facts.now.getTime() - dhcp.requestedAt.getTime() : 0);
    if (!hasFollower || dhcp?.loadedAt || leftMs <= 0) return moveTo(next, patch);
    return {
      kind: "wait",
      reason: `the DHCP server has not yet loaded the suppression of ${mac}`,
      recheckMs: leftMs,
      patch,
    };
  });
}

/**
 * Waits for DHCP to refuse the MAC. That shows that the device has restarted and given up its address (S67, S68, S71,
 * S72).
 */
export function awaitDhcpRefusal(facts: SwitchFacts, mac: string, next: SwitchState): SwitchDecision {
  if (isWaived(facts)) return moveTo(next);
  return withFacts(mac, ({ dhcp, addresses }) => {
    if (dhcp?.acknowledgedAt || !needsDhcpAcknowledgement(addresses, facts.policy.dhcpPrefixes)) return moveTo(next);
    return wait(`no DHCP server has yet reported that it refused a request from ${mac}`);
  });
}
