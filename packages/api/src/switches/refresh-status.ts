// How far a refresh has come. Each part has its own loop, so this judges by what those have stored since. Pure.
import {
  delaysVersions,
  describeClaim,
  describePause,
  isUsable,
  PASSWORD_OWED,
  switchStateLabel,
  whyHeldBack,
} from "@signalbox/model";
import type { RefreshPart } from "@signalbox/proto/api";
import type { VersionsRecord } from "@signalbox/store";
import type { SwitchView } from "../storage/switches.ts";

export interface RefreshFacts {
  view: SwitchView;
  versions: VersionsRecord | undefined;
  /** What the BMC's last inventory left out. */
  bmcGaps: string | null;
  nvosReadAt: Date | null;
  placement: { failures: number; dueAt: Date | null } | null;
  hasBackend: boolean;
  since: Date;
}

type Status = Omit<RefreshPart, "part">;

const NOT_EXPECTED = "the switch is no longer in the inventory";
const PENDING: Status = { status: "pending", message: "" };
const outcome = (problem?: string | null): Status => ({ status: problem ? "failed" : "read", message: problem ?? "" });
const pendingUnless = (obstacle: string | false | null | undefined): Status => (obstacle ? outcome(obstacle) : PENDING);

/** A timer that is further off than this was set by a reading, and is neither a lease nor a wait. */
const SETTLED_MS = 60_000;

function whyNoReading({ view, hasBackend }: RefreshFacts): string | undefined {
  if (!hasBackend) return "the site has no component manager";
  if (!view.expected) return NOT_EXPECTED;
  return view.state.state === "decommissioning" ? "the switch is being decommissioned" : undefined;
}

/** A write of configuration is over in seconds, and so is waited for. */
function whyBusy({ claim, now }: SwitchView): string | undefined {
  if (!claim || claim.holder.kind === "configuration") return undefined;
  return `the switch is claimed by ${describeClaim(claim, now)}, and is read when that ends`;
}

function whyNoLogin(facts: RefreshFacts): string | undefined {
  const { pause, passwordOwed, identity } = facts.view;
  const heldBack = identity?.heldBack.includes("nvos") ? whyHeldBack("nvos") : undefined;
  const own = pause ? `the switch is ${describePause(pause)}` : passwordOwed ? PASSWORD_OWED : heldBack;
  return whyNoReading(facts) ?? whyBusy(facts.view) ?? own;
}

function doubtOf({ identity }: SwitchView): string | undefined {
  const [doubt] = identity?.doubts ?? [];
  return doubt && `the switch's identity is in doubt: ${doubt.message}`;
}

function ofVersions(facts: RefreshFacts): Status {
  const { versions, view, since } = facts;
  if (versions?.askedAt && versions.askedAt >= since) return outcome(versions.problem);
  return pendingUnless(whyNoReading(facts) ?? (delaysVersions(view.claim) && whyBusy(view)));
}

function ofBmc({ view: { reading }, bmcGaps, since }: RefreshFacts): Status {
  if (!reading) return outcome(NOT_EXPECTED);
  if (reading.failures > 0) return outcome(reading.problem ?? "it could not be read");
  return reading.inventoryDueAt && reading.observedAt && reading.observedAt >= since ? outcome(bmcGaps) : PENDING;
}

function ofNvos(facts: RefreshFacts): Status {
  const { view, nvosReadAt, since } = facts;
  const { identity, reading, now } = view;
  if (nvosReadAt && nvosReadAt >= since) return outcome();
  if (identity?.failures) return outcome(identity.nvosProblem ?? "its leak sensors could not be read");
  const dueInMs = identity?.dueAt ? identity.dueAt.getTime() - now.getTime() : Number.POSITIVE_INFINITY;
  // A reading may lift a doubt, so that is the answer only once NVOS has been asked. Where a site's intervals are as
  // short as a lease, the timer never shows that.
  const wasAsked = dueInMs > SETTLED_MS / 10 || now.getTime() - since.getTime() > SETTLED_MS / 2;
  if (doubtOf(view)) return pendingUnless(whyNoReading(facts) ?? (wasAsked && doubtOf(view)));
  const obstacle = whyNoLogin(facts);
  if (obstacle) return outcome(obstacle);
  if (reading?.powerState === "off" && reading.observedAt && reading.observedAt >= since)
    return outcome("the switch is powered off");
  if (!isUsable(view)) return outcome(`the switch is not usable: it is in ${switchStateLabel(view.state)}`);
  return pendingUnless(dueInMs > SETTLED_MS && "NVOS did not confirm its serial number, or has just reported a leak");
}

function ofSlot(facts: RefreshFacts): Status {
  const { view, placement } = facts;
  if (placement?.failures) return outcome("the backend could not read it; the component manager's log has the cause");
  if (placement?.dueAt && placement.dueAt.getTime() - view.now.getTime() > SETTLED_MS) return outcome();
  if (!view.rackId) return outcome("the switch is in no rack");
  const isEarly = !placement?.dueAt && "the switch's bring-up has not come that far";
  return pendingUnless(whyNoLogin(facts) ?? doubtOf(view) ?? isEarly);
}

export function refreshParts(facts: RefreshFacts): RefreshPart[] {
  const parts = { versions: ofVersions, bmc: ofBmc, nvos: ofNvos, slot: ofSlot };
  return Object.entries(parts).map(([part, statusOf]) => ({ part, ...statusOf(facts) }));
}
