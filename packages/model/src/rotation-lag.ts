// Why a switch does not have its newest password yet, and what would help.
import type { NextAction } from "./next-action.ts";
import { FAMILY_NAMES, needsLoginSet, type RotationRecord } from "./rotation.ts";

/** For each cause, whether it is stuck: it has failed, or will not go on until somebody acts. */
export const LAG_CAUSES = {
  rotating: false,
  waiting: false,
  busy: false,
  claimed: false,
  retained: false,
  set_by_hand: false,
  paused: true,
  in_doubt: true,
  error: true,
  overdue: true,
  unusable: true,
  no_login: true,
  login_refused: true,
  backing_off: true,
  quarantined: true,
  unverified: true,
  disabled: true,
} as const;

export type LagCause = keyof typeof LAG_CAUSES;

export interface LagAdvice {
  summary: string;
  advice?: string;
  nextAction?: NextAction;
}

type Failed = Pick<RotationRecord, "family" | "stagedVersion" | "lastError" | "lastErrorCode" | "quarantinedUntil">;

/** Undefined where only an operator can end the wait. */
export function nextAttemptAt(record: Failed): Date | undefined {
  return needsLoginSet(record) ? undefined : (record.quarantinedUntil ?? undefined);
}

export function describeFailedRotation(record: Failed, switchId: string, now: Date): Required<LagAdvice> {
  const { family, stagedVersion, lastError, lastErrorCode } = record;
  const name = FAMILY_NAMES[family];
  const setLogin = { kind: "set-login", family, switchId } as const;
  if (lastErrorCode === "noLogin")
    return {
      summary: `it has no ${name} login: ${lastError}`,
      advice: "Store the login that it has.",
      nextAction: setLogin,
    };
  if (needsLoginSet(record))
    return {
      summary: `${lastError}`,
      advice: "It is not tried again, since that could lock the account.",
      nextAction: setLogin,
    };
  const quarantinedUntil = nextAttemptAt(record);
  const what =
    stagedVersion === null ? "could not be rotated or verified" : `may be the stored one or version ${stagedVersion}`;
  const until =
    quarantinedUntil && quarantinedUntil > now
      ? `; it is left alone until ${quarantinedUntil.toISOString().slice(0, 19)}Z`
      : "";
  const summary = `its ${name} password ${what}: ${lastError ?? "the last attempt failed"}${until}`;
  if (lastErrorCode === "bmcLoginRefused")
    return { summary, advice: "If its password was changed by hand, store the one that it has.", nextAction: setLogin };
  if (lastErrorCode === "rejected") {
    const advice = "If it will never take this password, publish another.";
    return { summary, advice, nextAction: { kind: "rotate-password", family } };
  }
  const advice = "Once the cause is cured, force it.";
  return { summary, advice, nextAction: { kind: "force-rotation", family, switchId } };
}

export function describeLag(cause: LagCause, state: string, record: Failed, switchId: string, now: Date): LagAdvice {
  const { family } = record;
  const explain = { kind: "explain", switchId } as const;
  const force = { kind: "force-rotation", family, switchId } as const;
  switch (cause) {
    case "rotating":
      return { summary: "its password is being changed" };
    case "waiting":
      return { summary: "it waits for its turn" };
    case "busy":
      return { summary: `it is in the state ${state}, and goes on when it is Ready`, nextAction: explain };
    case "claimed":
      return { summary: "other work claims it, and it goes on when that ends", nextAction: explain };
    case "retained":
      return { summary: "its inventory entry has bmc_retain_credentials", nextAction: force };
    case "set_by_hand":
      return {
        summary: `its ${FAMILY_NAMES[family]} password was stored by hand, and is not that of its version`,
        advice: "The next rotation replaces it.",
        nextAction: { kind: "rotate-password", family },
      };
    case "paused":
      return { summary: "it is paused", nextAction: { kind: "unpause", switchId } };
    case "in_doubt":
      return { summary: "its identity is in doubt, so it is sent no password", nextAction: explain };
    case "error":
      return { summary: "it is in Error, and goes on when it is Ready", nextAction: explain };
    case "overdue":
      return { summary: `it is making no progress in the state ${state}`, nextAction: explain };
    case "unusable":
      return { summary: "bring-up, adoption or an image has left its NVOS login unsettled", nextAction: explain };
    case "disabled":
      return family === "bmc"
        ? {
            summary: "bmc_rotation_enabled is false",
            advice: "Set it in the site file, or force this BMC.",
            nextAction: force,
          }
        : { summary: "the site's backend cannot change NVOS passwords" };
    case "unverified":
    case "no_login":
    case "login_refused":
    case "backing_off":
    case "quarantined":
      return describeFailedRotation(record, switchId, now);
  }
}
