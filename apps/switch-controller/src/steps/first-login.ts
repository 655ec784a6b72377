// The password job that a tray fresh from the factory needs before anything else (X42). NICo's states have none for it,
// so it runs in those of DisableMtls, and the step's attempts say which of the two jobs they stand for.
import {
  BRING_UP,
  disableMtlsState,
  type FirstLogin,
  type JobStep,
  nvosLoginPath,
  type RotationRecord,
  stagedOf,
  versionPath,
  withConfirmed,
  withoutStaged,
  withStaged,
} from "@signalbox/model";
import { SeedOutcome } from "@signalbox/proto/internal";
import { amended, moveTo, type Patch, retry, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { type JobDetails, stopDisableMtls as stop } from "./bring-up.ts";
import { awaitJob } from "./job.ts";
import { seedNvosLogin } from "./nvos-login.ts";
import { submit } from "./submit.ts";

/** Each run may cost the account a refused login. */
const MAX_RERUNS_OF_LOST_JOB = 1;

function at({ record: { attempts } }: SwitchFacts, firstLogin: FirstLogin): Patch {
  return { attempts: { ...attempts, firstLogin } };
}

function withPasswordChosen(bmcMac: string, onward: (due: FirstLogin) => SwitchDecision): SwitchDecision {
  return {
    kind: "call",
    name: "chooseFirstPassword",
    request: { bmcMac },
    onReply: ({ passwordPath, isCopy }) => onward({ passwordPath, isCopy, isJobDue: true }),
  };
}

/** A tray that was given its staged version or the target has that version. With any other password, what its record had confirmed is void. */
function recordFor({ rotations: { nvos }, targets, now }: SwitchFacts, path: string): RotationRecord | undefined {
  const given = [stagedOf(nvos), targets.nvos].find((one) => one && path === versionPath("nvos", one, nvos.bmcMac));
  if (given) return withConfirmed(withStaged(withoutStaged(nvos), given, now), now);
  if (nvos.currentVersion === null || path === nvosLoginPath(nvos.bmcMac)) return undefined;
  return { ...nvos, currentVersion: null, currentPerSwitch: false, passwordSetAt: now };
}

/** For a job that has shown that the password works. */
export function withPasswordKept(facts: SwitchFacts, onward: SwitchDecision): SwitchDecision {
  const { record } = facts;
  const { bmcMac } = record;
  const passwordPath = record.attempts.firstLogin?.passwordPath;
  if (!bmcMac || !passwordPath) return onward;
  const recorded = amended(onward, { rotation: recordFor(facts, passwordPath) });
  return { kind: "call", name: "keepFirstPassword", request: { bmcMac, passwordPath }, onReply: () => recorded };
}

/** A refused login is never just tried again, however many attempts the site allows, since NVOS would lock the account. */
export function afterRefusedLogin(facts: SwitchFacts, cause: string, details: JobDetails): SwitchDecision {
  const { bmcMac, attempts } = facts.record;
  if (bmcMac && !attempts.firstLogin)
    return withPasswordChosen(bmcMac, (due) => moveTo(BRING_UP.DisableMtls, at(facts, due)));
  const { passwordPath, isCopy, jobFailure } = attempts.firstLogin ?? {};
  const why = jobFailure
    ? `NVOS takes no login that the vault has, and ${isCopy ? "the site's password" : `the password at ${passwordPath}`} could not be set in place of the factory's (${jobFailure})`
    : "NVOS refuses the password that it has just been given";
  const stopped = stop("nvosLoginRefused", `${why}; ${cause}`, details);
  // The tray has just refused it, and no lost job can still set it.
  return passwordPath && isCopy && attempts.lost === 0
    ? { kind: "call", name: "deleteLogins", request: [passwordPath], onReply: () => stopped }
    : stopped;
}

/** An inventory need not name the login of a fresh tray. If anything else is missing, the step ends as `otherwise`. */
export function afterMissingLogin(facts: SwitchFacts, otherwise: SwitchDecision): SwitchDecision {
  const { bmcMac, attempts } = facts.record;
  if (!bmcMac || !facts.expected || attempts.firstLogin) return otherwise;
  return seedNvosLogin(facts, bmcMac, (outcome) =>
    outcome === SeedOutcome.NO_SOURCE
      ? withPasswordChosen(bmcMac, (firstLogin) => ({
          kind: "wait",
          reason: "the switch has no NVOS login, so the password job comes first",
          recheckMs: 0,
          patch: { callKey: null, attempts: { ...attempts, unknown: attempts.unknown + 1, firstLogin } },
        }))
      : otherwise,
  );
}

/**
 * A job that failed stops nothing. Where RMS cannot open NVUE it tries only the factory login, and so also fails on a
 * tray that has the password already, from an earlier job. DisableMtls goes over SSH, and finds out.
 */
function goOn(facts: SwitchFacts, jobFailure: string): SwitchDecision {
  const { firstLogin } = facts.record.attempts;
  return moveTo(BRING_UP.DisableMtls, at(facts, { ...firstLogin, isJobDue: false, jobFailure }));
}

/** A request that got no answer may have started a job, so it counts as one that is lost. */
function afterUnanswered(facts: SwitchFacts, message: string): SwitchDecision {
  const { attempts } = facts.record;
  const { firstLogin, lost, unknown } = attempts;
  const isDue = lost < MAX_RERUNS_OF_LOST_JOB;
  return retry(`the password request ${isDue ? "will be sent again" : "may have been run"}: ${message}`, {
    callKey: null,
    attempts: {
      ...attempts,
      lost: lost + 1,
      unknown: unknown + 1,
      firstLogin: isDue ? firstLogin : { ...firstLogin, isJobDue: false, jobFailure: message },
    },
  });
}

function start(facts: SwitchFacts): SwitchDecision {
  const cannot = "cannot replace the factory's NVOS password";
  return submit(
    facts,
    { kind: "first-password" },
    {
      accepted: (job_id) => moveTo(disableMtlsState({ WaitForComplete: { job_id } })),
      incomplete: (message) => stop("incomplete", `${cannot}: ${message}`),
      unsupported: (message) =>
        stop("nvosLoginRefused", `NVOS takes no login that the vault has; ${cannot}: ${message}`),
      failed: (message) => afterUnanswered(facts, message),
      unknown: (message) => afterUnanswered(facts, message),
    },
  );
}

function follow(facts: SwitchFacts, jobId: string): SwitchDecision {
  const { attempts } = facts.record;
  if (!facts.policy.hasComponentManager)
    return stop("outcomeUnknown", `cannot follow the password job ${jobId}: the site has no component manager`, {
      jobId,
    });
  return awaitJob(facts, "password", jobId, {
    completed: () => withPasswordKept(facts, moveTo(BRING_UP.DisableMtls, at(facts, { isJobDue: false }))),
    failed: (message) => goOn(facts, message),
    lost: (message) =>
      attempts.lost < MAX_RERUNS_OF_LOST_JOB
        ? moveTo(BRING_UP.DisableMtls, { attempts: { ...attempts, lost: attempts.lost + 1 } })
        : goOn(facts, message),
    abandoned: (message) => stop("abandoned", `the password job ${jobId} was ${message}`, { jobId }),
  });
}

export function firstPassword(job: JobStep, facts: SwitchFacts): SwitchDecision {
  return job === "Start" ? start(facts) : follow(facts, job.WaitForComplete.job_id);
}
