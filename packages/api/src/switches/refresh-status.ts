// How far a refresh has come. Each part has its own loop, so this judges by what those have stored since. Pure.
import { describeClaim, describePause, isUsable, PASSWORD_OWED, switchStateLabel } from "@signalbox/model";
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

const PENDING: Status = { status: "pending", message: "" };
const outcome = (problem?: string | null): Status => ({ status: problem ? "failed" : "read", message: problem ?? "" });
const pendingUnless = (obstacle: string | false | null | undefined): Status => (obstacle ? outcome(obstacle) : PENDING);

/** A timer that is further off than this was set by a reading, and is neither a lease nor a wait. */
const SETTLED_MS = 60_000;

function whyNoReading({ view, hasBackend }: RefreshFacts): string | undefined {
  if (!hasBackend) return "the site has no component manager";
  return view.state.state === "decommissioning" ? "the switch is being decommissioned" : undefined;
}

/** A write of configuration is over in seconds, and so is waited for. */
function whyBusy({ claim, now }: SwitchView): string | undefined {
  if (!claim || claim.holder.kind === "configuration") return undefined;
  return `the switch is claimed by ${describeClaim(claim, now)}, and is read when that ends`;
}

function whyNoLogin(facts: RefreshFacts): string | undefined {
  const { pause, passwordOwed } = facts.view;
  const own = pause ? `the switch is ${describePause(pause)}` : passwordOwed ? PASSWORD_OWED : undefined;
  return whyNoReading(facts) ?? whyBusy(facts.view) ?? own;
}

function doubtOf({ identity }: SwitchView): string | undefined {
  const [doubt] = identity?.doubts ?? [];
  return doubt && `the switch's identity is in doubt: ${doubt.message}`;
}

function ofVersions(facts: RefreshFacts): Status {
  const { versions, view, since } = facts;
  if (versions?.askedAt && versions.askedAt >= since) return outcome(versions.problem);
  // A switch whose flash was lost is read all the same.
  return pendingUnless(whyNoReading(facts) ?? (view.claim?.call?.outcome !== "unknown" && whyBusy(view)));
}

function ofBmc({ view: { reading }, bmcGaps, since }: RefreshFacts): Status {
  if (!reading) return outcome("the switch is no longer in the inventory");
  if (reading.failures > 0) return outcome(reading.problem ?? "it could not be read");
  return reading.inventoryDueAt && reading.observedAt && reading.observedAt >= since ? outcome(bmcGaps) : PENDING;
}

function ofNvos(facts: RefreshFacts): Status {
  const { view, nvosReadAt, since } = facts;
  const { identity, reading, now } = view;
  if (nvosReadAt && nvosReadAt >= since) return outcome();
  if (identity?.failures) return outcome(identity.nvosProblem ?? "its leak sensors could not be read");
  // A reading may lift a doubt, so that is the answer only once NVOS has been asked.
  const wasAsked = !identity?.dueAt || identity.dueAt.getTime() - now.getTime() > SETTLED_MS / 10;
  if (doubtOf(view)) return pendingUnless(wasAsked && doubtOf(view));
  const isOff = reading?.powerState === "off" && reading.observedAt !== null && reading.observedAt >= since;
  const unusable = !isUsable(view) && `the switch is not usable: it is in ${switchStateLabel(view.state)}`;
  return pendingUnless(whyNoLogin(facts) ?? (isOff ? "the switch is powered off" : wasAsked && unusable));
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
