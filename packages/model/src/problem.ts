// What went wrong, as data. Programs read the code, and the sentence beside it is only for people.
import type { NextAction } from "./next-action.ts";

/** The codes are part of the public API, so one is never renamed. docs/api.md says what each means. */
export const PROBLEM_CODES = [
  // Why a request is refused, or work waits.
  "claimed",
  "paused",
  "rackPaused",
  "held",
  "drainRequested",
  "passwordOwed",
  "notReady",
  "leaving",
  "wrongState",
  "tooLate",
  "requestIdUsed",
  "interrupted",
  "changed",
  "inUse",
  "badManifest",
  "unknownState",
  "inDoubt",
  "unconfirmed",
  "versionMismatch",
  "nvosLoginRefused",
  "noLogin",
  "passwordUncertain",
  // Why a call or a step failed.
  "unsupported",
  "incomplete",
  "rejected",
  "callFailed",
  "outcomeUnknown",
  "abandoned",
  "checkFailed",
  "versionMismatch",
  "deadlineExceeded",
  "terminated",
  "removed",
  "unclassified",
  // What is wrong with a switch or a rack that has not failed.
  "overdue",
  "retrying",
  "certificateMissing",
  "fabricOutdated",
  "switchMissing",
  "switchUnusable",
  "leaking",
  "unhealthy",
  "powerLost",
  "wrongSerial",
  "resourceFailing",
  "drift",
  "notCured",
  "policyConflict",
  "policyStopped",
  "backendUnreachable",
  "controllerStopped",
  "rolloutStopped",
  "rotationFailing",
  // What the site explorer found.
  "bmcUnreachable",
  "bmcUntrusted",
  "bmcCertificateChanged",
  "bmcLoginRefused",
  "bmcBadAnswer",
  "bmcBusy",
  "bmcForbidden",
  "wrongDevice",
  "addressShared",
] as const;

export type ProblemCode = (typeof PROBLEM_CODES)[number];

/** Who or what is in the way. */
export interface Blocker {
  operationId?: string;
  rackId?: string;
  switchId?: string;
  /** Who requested that operation, or paused that switch or rack. */
  person?: string;
  rolloutId?: string;
}

/** Why a request is not accepted, or a call is not sent. Nothing has reached the switch. */
export interface Refusal {
  code: ProblemCode;
  message: string;
  blocker?: Blocker;
  nextAction?: NextAction;
}
