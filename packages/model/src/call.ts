// A call that changes a switch, and what became of it. Backends, the ledger, the bus, the controllers and the API all
// use these words, so that an outcome is never translated on its way.
import type { MtlsService } from "./mtls.ts";
import type { PowerAction } from "./operation.ts";
import type { ProblemCode } from "./problem.ts";

export type FirmwareComponent = "BMC" | "CPLD" | "BIOS" | "NVOS";

/** What a call asks for. It holds no secret and names its manifest by digest, so that it can be stored and sent. */
export type Action =
  | { kind: "power"; action: PowerAction }
  | { kind: "disable-mtls"; services: MtlsService[] }
  | { kind: "certificate"; services: MtlsService[]; domain?: string }
  /** From a bundle that the backend holds. No components means all. */
  | { kind: "bundle"; version: string; components: FirmwareComponent[] }
  /** From a manifest, NVOS aside. No components means all. */
  | { kind: "firmware"; digest: string; components: string[]; force: boolean }
  | { kind: "image"; digest: string }
  /** Makes the stored NVOS login work again, since installing an image may restore the factory password. */
  | { kind: "password" }
  /** The same job for a tray in bring-up, with a password that is not yet known to work. It leaves none owed (X42). */
  | { kind: "first-password" }
  /** The same job again, which takes a switch from its stored login to the password of its staged version (W15). */
  | { kind: "new-password" }
  | { kind: "factory-reset" }
  /** These two take all the switches of a rack in one call, which is never split. */
  | { kind: "rack-certificate"; services: MtlsService[] }
  | { kind: "fabric"; topology: string; primaryId?: string };

export type ActionKind = Action["kind"];

/** The name of an action in the ledger and in messages. */
export function actionName(action: Action): string {
  return action.kind === "power" ? action.action : action.kind;
}

const UNSENT = [
  /** It may work later: the backend is down, full or busy, or the gate refused. */
  "rejected",
  /** The backend would refuse the same request again. */
  "invalid",
  /** An address, a login or a token is missing. */
  "incomplete",
  "unsupported",
] as const;

const UNDER_WAY = [
  /** The backend has not answered yet. */
  "in_flight",
  /** These three are the states of a job. */
  "queued",
  "running",
  "verifying",
] as const;

export type Outcome =
  | (typeof UNSENT)[number]
  | (typeof UNDER_WAY)[number]
  | "completed"
  | "failed"
  /** The reply was lost, or the backend has forgotten the job. It may or may not have reached the switch. */
  | "unknown"
  /** An operator gave up waiting for its end. */
  | "abandoned";

/** Provably nothing reached the switch. */
export function isUnsent(outcome: Outcome): outcome is (typeof UNSENT)[number] {
  return (UNSENT as readonly Outcome[]).includes(outcome);
}

export function isUnderWay(outcome: Outcome): outcome is (typeof UNDER_WAY)[number] {
  return (UNDER_WAY as readonly Outcome[]).includes(outcome);
}

/** What became of a call, for one switch. */
export interface CallResult {
  outcome: Outcome;
  /** For operators. It holds no secret. */
  message: string;
  /** The switch's own job where the backend names one, and otherwise the batch's. */
  jobId?: string;
  /** The backend's id for all the jobs of the call. One poll reports on them together. */
  batchId?: string;
  /** For a flash or a reset whose outcome is unknown: it may go on until then. Absent once that time has passed (X32). */
  heldUntil?: string;
  /** For a call that the gate rejected, the code of its refusal. */
  refusalCode?: ProblemCode;
  /** For a job that failed, where the backend can tell why. */
  failureCode?: ProblemCode;
}

/** The code of a step that fails because its call came to this outcome. */
export function outcomeProblem(outcome: Outcome): ProblemCode {
  switch (outcome) {
    case "rejected":
    case "invalid":
      return "rejected";
    case "incomplete":
    case "unsupported":
    case "abandoned":
      return outcome;
    case "unknown":
      return "outcomeUnknown";
    case "in_flight":
    case "queued":
    case "running":
    case "verifying":
      return "deadlineExceeded";
    case "completed":
    case "failed":
      return "callFailed";
  }
}
