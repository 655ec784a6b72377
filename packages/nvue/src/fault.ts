/** Each is also the reason of the condition Ready. */
export type FaultReason =
  | "Unreachable"
  | "Untrusted"
  | "LoginRefused"
  | "Locked"
  /** The same content would be refused again. */
  | "Rejected"
  | "ApplyFailed"
  /** The switch may still be applying a revision. */
  | "OutcomeUnknown";

/** Why a switch did not do what was asked. The message is fit to store and show. */
export class SwitchFault extends Error {
  readonly reason: FaultReason;
  /** Of the switch's answer, if it gave one. */
  readonly status: number | undefined;

  constructor(reason: FaultReason, message: string, status?: number) {
    super(message);
    this.reason = reason;
    this.status = status;
  }
}

/** The switch took no connection, so NVUE was not even asked. */
export class NoConnection extends SwitchFault {
  constructor(message: string) {
    super("Unreachable", message);
  }
}

/** For a `catch` that gives a fault of the switch's as a value, and throws any other error on. */
export function asFault(error: unknown): SwitchFault {
  if (error instanceof SwitchFault) return error;
  throw error;
}
