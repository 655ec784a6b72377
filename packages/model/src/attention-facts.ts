// What attention is decided from (X37). The store reads these, and attention.ts judges them.

import type { ClaimedCall } from "./claim.ts";
import type { Dependency, OutageCode } from "./dependencies.ts";
import type { HealthAlert } from "./health.ts";
import type { Identity } from "./identity.ts";
import type { PolicyProblem } from "./policy.ts";
import type { ProblemCode } from "./problem.ts";
import type { RackState } from "./rack-state.ts";
import type { RotationRecord } from "./rotation.ts";
import type { Failure, Pause } from "./switch-record.ts";
import type { SwitchState } from "./switch-state.ts";

/** The oldest of a source's alerts that have the same classifications. */
export interface SourceAlert extends HealthAlert {
  source: string;
  /** Another report replaces its own. */
  isHidden: boolean;
}

interface Common {
  now: Date;
  /** The last answer that was published. It dates a cause that has no time of its own. */
  published: { cause: string; since: Date } | null;
}

interface Living<State> extends Common {
  state: State;
  stateSince: Date;
  slaEndsAt: Date | null;
  pause: Pause | null;
  leakSince: Date | null;
  alerts: SourceAlert[];
}

/** What the explorer last found. */
export interface BmcFacts {
  reachable: boolean | null;
  problemCode: ProblemCode | null;
  problemSince: Date | null;
  /** Asking again cannot cure the problem. */
  needsOperator: boolean;
  powerState: string | null;
  observedAt: Date | null;
}

/** What our own calls have lately done to a tray, by any route. */
export interface RecentCalls {
  /** What the last power call that may have been sent leads to. Null once the tray has been seen on after it. */
  power: "on" | "off" | null;
  powerAt: Date | null;
  flashEndedAt: Date | null;
  /** These four are about an unbroken run of calls and polls that the backend did not take. */
  refusedSince: Date | null;
  refusedAt: Date | null;
  refusalCode: ProblemCode | null;
  backendAddress: string | null;
}

export interface SwitchAttentionFacts extends Living<SwitchState> {
  kind: "switch";
  isRackPaused: boolean;
  /** And no person has answered yet. */
  isManualWait: boolean;
  isRetrying: boolean;
  failure: Pick<Failure, "step" | "code"> | null;
  bringUpFailure: Pick<Failure, "step" | "code"> | null;
  /** `setting` while an open operation will set the password that is owed. */
  nvosPassword: "set" | "setting" | "owed";
  /** Of two, the one whose password is uncertain. */
  failedRotation: RotationRecord | null;
  identity: Pick<Identity, "doubts" | "override">;
  bmc: BmcFacts;
  /** Whether an open operation claims the switch. */
  isClaimed: boolean;
  /** The latest call of its claim. */
  call: ClaimedCall | null;
  recent: RecentCalls;
  /** The inventory's serial number is not the one that the tray reports. */
  hasWrongSerial: boolean;
  /** The resource that has failed for longest. */
  failingResource: { kind: string; name: string; message: string; since: string } | null;
}

/** One that has not appeared. */
export interface ExpectedSwitchAttentionFacts extends Common {
  kind: "expected-switch";
  bmc: Pick<BmcFacts, "problemCode" | "problemSince" | "needsOperator">;
}

export interface RackAttentionFacts extends Living<RackState> {
  kind: "rack";
  createdAt: Date;
  failureCode: ProblemCode | null;
  /** How many switches its profile asks for. Null without a profile. */
  wanted: number | null;
  members: number;
  isRetired: boolean;
  /** Those of them that only a resume will make usable. */
  stuckMembers: number;
  /** The names of its expected switches that have not appeared. */
  unseen: string[];
  /** Read only while it is short: the names of the switches that have left it, the latest first. */
  departed: string[];
  /** `outdated` also when it was never configured, although it could have been. */
  fabric: "current" | "outdated";
  /** Trays of it are being replaced, and none of those replacements needs a person. */
  isReplacing: boolean;
  /** A FirmwarePolicy that needs a person for it. */
  policy: { name: string; problem: PolicyProblem; detail: string } | null;
}

/** One that has no record. */
export interface ExpectedRackAttentionFacts extends Common {
  kind: "expected-rack";
  hasExpectedSwitches: boolean;
  /** Switches are in it, so its record has been deleted. */
  hasSwitches: boolean;
}

export type AttentionFacts =
  SwitchAttentionFacts | ExpectedSwitchAttentionFacts | RackAttentionFacts | ExpectedRackAttentionFacts;

export interface SiteAttentionFacts {
  now: Date;
  failing: { dependency: Dependency; code: OutageCode }[];
  /** When each controller last gave a sign of life. Undefined when the database cannot tell. */
  heartbeats: ReadonlyMap<string, Date> | undefined;
  stoppedRollouts?: { id: string; since: Date }[];
}
