// Takes a switch to the target's NVOS password, in bring-up or from Ready (W13 to W20).
//
// NVUE is asked which password works before the job, and again after it. A job for a tray that has neither costs the account
// three refusals, and only NVUE's answer shows what a job has done, whatever RMS says of it.
// No failure leads to Error or keeps the switch here: it goes into the record, and the switch backs off in Ready.
import {
  BRING_UP,
  isRotating,
  isVouchedFor,
  type PasswordVersion,
  type ProblemCode,
  type RotationRecord,
  stagedOf,
  standingOf,
  versionTime,
  withConfirmed,
  withFailure,
  withLoginRefused,
  withoutFailure,
  withoutStaged,
  withoutStagedIfVouched,
  withStaged,
} from "@signalbox/model";
import { type CheckPasswordResponse, PasswordFinding as Finding } from "@signalbox/proto/internal";
import { moveTo, type Patch, type SwitchDecision, type SwitchFacts, wait } from "../decision.ts";
import { whyUnmanaged } from "./bring-up.ts";
import { awaitJob } from "./job.ts";
import { CHANGING, isDue, rotationFacts, unlessRefused } from "./rotation-turn.ts";
import { retryRejected, submit } from "./submit.ts";

/** Bring-up waits this long for a turn. After that the switch goes on, and rotates from Ready. */
const BRING_UP_WAIT_MS = 60_000;
/** Passes in a row that may fail while nothing is sent. With their backoff, they outlast the restart of a service. */
const MAX_RETRIES = 5;

interface Cause {
  code: ProblemCode;
  message: string;
}

function leave({ record }: SwitchFacts, rotation?: RotationRecord, patch?: Patch): SwitchDecision {
  const next = isRotating(record) ? ({ state: "ready" } as const) : BRING_UP.FetchInfo;
  return moveTo(next, { ...patch, rotation: rotation && { ...rotation, forced: false } });
}

function backOff(facts: SwitchFacts, rotation: RotationRecord, cause: Cause, patch?: Patch): SwitchDecision {
  return leave(facts, withFailure(rotation, cause, facts.now, facts.policy.rotation.quarantineMs), patch);
}

function awaitOperator(facts: SwitchFacts, rotation: RotationRecord, why: string): SwitchDecision {
  const message = `NVOS accepts neither its stored login nor the new password (${why}); store the one that works with "credential set nvos"`;
  return leave(facts, withLoginRefused(rotation, message, facts.now));
}

function check(
  { record, rotations: { nvos } }: SwitchFacts,
  version: PasswordVersion | null,
  onReply: (reply: CheckPasswordResponse) => SwitchDecision,
): SwitchDecision {
  const isAfterJob = record.attempts.passwordChange?.job !== undefined;
  const request = { bmcMac: nvos.bmcMac, version: version ?? undefined, isAfterJob };
  return { kind: "call", name: "checkPassword", request, onReply };
}

/** Stages a version for which no job is sent, and so counts no attempt. */
function staging({ rotations: { nvos }, now }: SwitchFacts, version: PasswordVersion): RotationRecord {
  return { ...withStaged(nvos, version, now), attempts: nvos.attempts };
}

/** The vault has the new login before the record says so (W20). */
function converge(facts: SwitchFacts, version: PasswordVersion): SwitchDecision {
  const { nvos } = facts.rotations;
  const confirmed = withConfirmed(staging(facts, version), facts.now);
  // Unless the version was staged, the tray had the password already, and nobody knows since when.
  const known = nvos.currentVersion === version.version ? nvos.passwordSetAt : null;
  const rotation = nvos.stagedVersion === null ? { ...confirmed, passwordSetAt: known } : confirmed;
  const request = { bmcMac: nvos.bmcMac, version };
  // An adoption that was refused the last login would otherwise not try this one.
  const { adoption } = facts.record;
  const patch =
    adoption?.problem === "nvosLoginRefused" ? { adoption: { ...adoption, readAt: null, failures: 0 } } : {};
  return { kind: "call", name: "keepNewPassword", request, onReply: () => leave(facts, rotation, patch) };
}

/** Finds out what NVOS accepts, and commits the staged version if a job is needed (W14). */
function prepare(facts: SwitchFacts): SwitchDecision {
  const { record, rotations, targets, policy, now } = facts;
  const { nvos } = rotations;
  const version = stagedOf(nvos) ?? targets.nvos;
  const isStaged = nvos.stagedVersion !== null;
  const needsJob = version !== null && standingOf(rotationFacts(facts, "nvos")) !== "converged";
  if (record.retries >= MAX_RETRIES && record.outcome?.outcome === "error")
    return backOff(facts, nvos, { code: "callFailed", message: record.outcome.err });

  const onChecked = ({ finding, message }: CheckPasswordResponse): SwitchDecision => {
    if (finding === Finding.NO_LOGIN) return backOff(facts, nvos, { code: "noLogin", message });
    if (finding === Finding.NO_VERSION)
      return backOff(facts, withoutStagedIfVouched(nvos), { code: "incomplete", message });
    if (finding === Finding.VERSION && version) return converge(facts, version);
    // The staged version holds back everybody else's logins, which could only lock the account.
    if (finding === Finding.REFUSED) return awaitOperator(facts, version ? staging(facts, version) : nvos, message);
    const works = finding === Finding.STORED;
    if (works && !needsJob) return leave(facts, withoutFailure(nvos));
    if (!needsJob || (!works && (finding !== Finding.UNREADABLE || isVouchedFor(nvos)))) {
      const cause: Cause = { code: "unconfirmed", message: `NVOS cannot be asked which password it has: ${message}` };
      return backOff(facts, withoutStagedIfVouched(nvos), cause);
    }
    const isFirst = !isStaged || isVouchedFor(nvos) || (works && !policy.rotation.isEnabled.nvos);
    const attempts = { ...record.attempts, passwordChange: { job: { isFirst } } };
    return { kind: "continue", patch: { attempts, rotation: withStaged(nvos, version, now) } };
  };
  return unlessRefused(facts, () => leave(facts), check(facts, version, onChecked));
}

/** `hasEnded` is false for a job that may still be running, and so may yet change the password (W16, W18). */
function afterJob(facts: SwitchFacts, staged: PasswordVersion, cause: Cause, hasEnded: boolean): SwitchDecision {
  const { nvos } = facts.rotations;
  const wasRefused = cause.code === "nvosLoginRefused";
  // RMS has just tried both passwords and the factory's, so the account has little room for more.
  return check(facts, wasRefused ? null : staged, ({ finding, message }) => {
    if (finding === Finding.VERSION) return converge(facts, staged);
    // A job that lands between the two logins has both refused. The next attempt tries the old one first, and so can tell.
    if (finding === Finding.REFUSED && !hasEnded) return backOff(facts, nvos, cause);
    if (finding === Finding.REFUSED) return awaitOperator(facts, nvos, `${message}; ${cause.message}`);
    if (finding === Finding.STORED) {
      // Where RMS cannot open NVUE it tries only the factory's login, so its refusal says nothing of ours.
      const code = wasRefused ? "callFailed" : cause.code;
      return backOff(facts, hasEnded ? withoutStaged(nvos) : nvos, { ...cause, code });
    }
    if (!wasRefused) return backOff(facts, nvos, cause);
    // A job that could not log in has changed nothing, and a new certificate may be the cure, which a hold-back would stop.
    const isFirst = facts.record.attempts.passwordChange?.job?.isFirst;
    const first = isFirst ? "" : 'store its login again with "credential set nvos", then ';
    const cure = `If the switch's certificate is missing or has expired, ${first}renew it and force the rotation`;
    const why = `${cause.message}, and NVUE cannot be asked why: ${message}. ${cure}. Otherwise its stored login is wrong`;
    return leave(facts, withLoginRefused(isFirst ? withoutStaged(nvos) : nvos, why, facts.now));
  });
}

/** RMS's word counts where NVUE cannot be asked. After a restore it may be about a job of long ago. */
function afterCompletion(facts: SwitchFacts, staged: PasswordVersion, job: string): SwitchDecision {
  const { nvos } = facts.rotations;
  return check(facts, staged, ({ finding, message }) => {
    if (finding === Finding.REFUSED) return awaitOperator(facts, nvos, `${message}; ${job} had completed`);
    if (finding === Finding.NO_VERSION) return backOff(facts, nvos, { code: "incomplete", message });
    // The job may have gone to that tray too, and then the stored login is the only one that ours takes.
    if (finding === Finding.ANOTHER)
      return backOff(facts, nvos, { code: "unconfirmed", message: `${job} completed, but ${message}` });
    if (finding !== Finding.STORED) return converge(facts, staged);
    return backOff(facts, nvos, { code: "unconfirmed", message: `${job} completed, but NVOS has its old password` });
  });
}

function send(facts: SwitchFacts, staged: PasswordVersion, isFirst: boolean): SwitchDecision {
  const { nvos } = facts.rotations;
  const unsent = (code: ProblemCode, message: string): SwitchDecision =>
    backOff(facts, isFirst ? withoutStaged(nvos) : nvos, { code, message }, { isUnsent: true });
  const unanswered = (message: string): SwitchDecision =>
    afterJob(facts, staged, { code: "outcomeUnknown", message: `the password job may have run: ${message}` }, false);
  return submit(
    facts,
    { kind: "new-password" },
    {
      accepted: (jobId) => ({ kind: "continue", patch: { rotation: { ...nvos, jobId } } }),
      incomplete: (message) => unsent("incomplete", message),
      unsupported: (message) => unsent("unsupported", message),
      rejected: (message, code = "callFailed") =>
        facts.record.retries < MAX_RETRIES ? retryRejected(message) : unsent(code, message),
      failed: unanswered,
      unknown: unanswered,
    },
  );
}

function follow(facts: SwitchFacts, staged: PasswordVersion, jobId: string): SwitchDecision {
  const job = `the password job ${jobId}`;
  return awaitJob(facts, "password", jobId, {
    completed: () => afterCompletion(facts, staged, job),
    failed: (message, code = "callFailed") =>
      afterJob(facts, staged, { code, message: `${job} failed: ${message}` }, true),
    lost: (message) =>
      afterJob(facts, staged, { code: "outcomeUnknown", message: `${job} is lost: ${message}` }, false),
    abandoned: (message) => afterJob(facts, staged, { code: "abandoned", message: `${job} was ${message}` }, false),
  });
}

/** For a switch that has its turn and its claim. */
export function changePassword(facts: SwitchFacts): SwitchDecision {
  const { nvos } = facts.rotations;
  const job = facts.record.attempts.passwordChange?.job;
  const staged = stagedOf(nvos);
  if (!facts.expected || !facts.policy.hasComponentManager || (job && !staged)) return leave(facts);
  if (!job || !staged) return prepare(facts);
  return nvos.jobId === null ? send(facts, staged, job.isFirst) : follow(facts, staged, nvos.jobId);
}

/** For bring-up, once the vault has whatever login there is. */
export function rotateInBringUp(facts: SwitchFacts): SwitchDecision {
  const { record, turn, now } = facts;
  if (!isDue(facts, "nvos") || whyUnmanaged(facts)) return leave(facts);
  if (turn === "granted") return unlessRefused(facts, () => leave(facts), { kind: "continue", patch: CHANGING });
  const leftMs = versionTime(record.stateVersion).getTime() + BRING_UP_WAIT_MS - now.getTime();
  if (leftMs <= 0) return leave(facts);
  return { ...wait("waiting for its turn to have its NVOS password rotated", leftMs), patch: { wantsTurn: true } };
}
