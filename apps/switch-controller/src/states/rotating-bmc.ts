// Has the gateway bring the BMC to its staged version, or verify its login if none is staged. It never leads to Error.
import { bmcProblem } from "@signalbox/identity";
import {
  confirmedOf,
  type ProblemCode,
  perSwitchPaths,
  type RotationRecord,
  type StateOf,
  stagedOf,
  switchCallKey,
  withConfirmed,
  withFailure,
  withoutFailure,
  withoutStaged,
} from "@signalbox/model";
import { BmcFailureKind, BmcPasswordOutcome, type ChangeBmcPasswordResponse } from "@signalbox/proto/internal";
import { moveTo, type Patch, retry, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { bmcOf } from "../steps/bmc.ts";
import { unlessRefused } from "../steps/rotation-turn.ts";

const { CHANGED, RECOVERED, FOUND, UNCHANGED } = BmcPasswordOutcome;
const { UNREACHABLE, BUSY, SERVER_ERROR, LOGIN_REFUSED, NO_LOGIN } = BmcFailureKind;

/** A BMC that gives no usable answer is asked this often before it is quarantined (W31). */
const TRIES = 3;
const HAS_PASSWORD: BmcPasswordOutcome[] = [CHANGED, RECOVERED, FOUND];
const MAY_PASS: BmcFailureKind[] = [UNREACHABLE, BUSY, SERVER_ERROR];

/** Goes back to Ready, and first deletes the switch's own passwords that its record will no longer name (W30). */
function settle(facts: SwitchFacts, record: RotationRecord, bmcResult?: Patch["bmcResult"]): SwitchDecision {
  const done = moveTo({ state: "ready" }, { rotation: { ...record, forced: false }, bmcResult });
  const unused = perSwitchPaths(facts.rotations.bmc).filter((path) => !perSwitchPaths(record).includes(path));
  return unused.length > 0 ? { kind: "call", name: "deleteLogins", request: unused, onReply: () => done } : done;
}

function quarantine(facts: SwitchFacts, record: RotationRecord, code: ProblemCode, message: string): SwitchDecision {
  return settle(
    facts,
    withFailure(record, { code, message }, facts.now, facts.policy.rotation.quarantineMs),
    "quarantined",
  );
}

function confirm(state: StateOf<"rotatingbmc">, facts: SwitchFacts, outcome: BmcPasswordOutcome): SwitchDecision {
  const record = facts.rotations.bmc;
  const confirmed = withConfirmed(record, facts.now);
  // A password that the BMC had before it was ever asked is of unknown age.
  const wasAsked = facts.record.callKey !== null || state.retry_count > 0 || record.failures > 0;
  const passwordSetAt = outcome === FOUND && !wasAsked ? null : confirmed.passwordSetAt;
  return settle(facts, { ...confirmed, passwordSetAt }, outcome === CHANGED ? "converged" : "recovered");
}

function conclude(
  state: StateOf<"rotatingbmc">,
  facts: SwitchFacts,
  { outcome, seen }: ChangeBmcPasswordResponse,
): SwitchDecision {
  const record = facts.rotations.bmc;
  const isStaged = record.stagedVersion !== null;
  if (isStaged && HAS_PASSWORD.includes(outcome)) return confirm(state, facts, outcome);
  const problem = seen?.result && bmcProblem(seen.result, facts.record);
  if (!problem) return isStaged ? retry("bmc-gateway gave an empty answer") : settle(facts, withoutFailure(record));

  const kind = seen.result?.$case === "failure" ? seen.result.value.kind : undefined;
  if (kind && MAY_PASS.includes(kind) && state.retry_count + 1 < TRIES)
    return moveTo({ state: "rotatingbmc", retry_count: state.retry_count + 1 });
  // A BMC that refuses its stored login may have the staged password, from a change that Signalbox has no record of.
  const isCertain = outcome === UNCHANGED && kind !== LOGIN_REFUSED;
  const code = kind === NO_LOGIN ? "noLogin" : problem.problemCode;
  return quarantine(facts, isCertain ? withoutStaged(record) : record, code, problem.problem);
}

/** A gateway or a vault that does not answer fails the call, so the pass is retried and nothing is released (W28). */
export function rotatingBmc(state: StateOf<"rotatingbmc">, facts: SwitchFacts): SwitchDecision {
  const record = facts.rotations.bmc;
  const staged = stagedOf(record);
  if (!staged && !record.forced) return moveTo({ state: "ready" });
  const bmc = bmcOf(facts);
  if (!bmc) return quarantine(facts, record, "incomplete", "the BMC has no address");

  const key = switchCallKey(facts.record);
  const version = staged ?? confirmedOf(record) ?? facts.targets.bmc;
  return unlessRefused(facts, ({ code, message }) => quarantine(facts, record, code, message), {
    kind: "call",
    name: "changeBmcPassword",
    key,
    request: { key, bmc, version, verifyOnly: !staged },
    // The hold-back ends with a probe that is later than this attempt, so the attempt is dated by its end.
    onReply: ({ tookMs, ...reply }) =>
      conclude(state, { ...facts, now: new Date(facts.now.getTime() + tookMs) }, reply),
  });
}
