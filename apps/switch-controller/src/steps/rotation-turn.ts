// Whether a switch may rotate a password now, for both families (W12, W22, X47).
import {
  BRING_UP,
  isRotationDue,
  NO_ATTEMPTS,
  needsLoginSet,
  PASSWORD_FAMILIES,
  type PasswordFamily,
  type Refusal,
  type RotationFacts,
  standingOf,
  withFailure,
  withoutStagedIfVouched,
  withStaged,
} from "@signalbox/model";
import { mapFinalDecision } from "@signalbox/reconciler";
import { amended, moveTo, type Patch, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { whyUnmanaged } from "./bring-up.ts";

/** Nothing wakes a switch when what the gate has against it ends. A claim soon does. */
const RECHECK_MS = { claimed: 2_000, other: 30_000 };

const UNFINISHED = "its bring-up is unfinished; resume it";

/** With this, RotateOsPassword has the switch's claim. */
export const CHANGING: Patch = { attempts: { ...NO_ATTEMPTS, passwordChange: {} } };

export function rotationFacts(facts: SwitchFacts, family: PasswordFamily): RotationFacts {
  const { rotations, targets, retainsBmcLogin, now } = facts;
  return { record: rotations[family], target: targets[family], retainsBmcLogin, now };
}

export function isDue(facts: SwitchFacts, family: PasswordFamily): boolean {
  if (!facts.expected) return false;
  return isRotationDue(rotationFacts(facts, family), facts.policy.rotation.isEnabled[family]);
}

/** Bring-up and adoption find out first whether the login works. Only a rotation can settle a version that is staged. */
function awaitsNvosLogin({ record: { bringUpFailure, adoption }, rotations: { nvos } }: SwitchFacts): boolean {
  if (nvos.stagedVersion !== null || nvos.forced) return false;
  return bringUpFailure !== null || (!!adoption && (!adoption.readAt || adoption.problem === "nvosLoginRefused"));
}

export function unlessRefused(
  { record }: SwitchFacts,
  refused: (refusal: Refusal) => SwitchDecision,
  onward: SwitchDecision,
): SwitchDecision {
  return {
    kind: "call",
    name: "askGate",
    request: record,
    onReply: (refusal) => (refusal ? refused(refusal) : onward),
  };
}

/** Has the switch looked at again within this time, unless its decision does that anyway. */
function within(ms: number, reason: string, decision: SwitchDecision): SwitchDecision {
  return mapFinalDecision(decision, (final) => {
    if (final.kind === "idle") return { kind: "wait", reason, recheckMs: ms, patch: final.patch };
    return final.kind === "wait" && final.recheckMs && final.recheckMs > ms ? { ...final, recheckMs: ms } : final;
  });
}

function untilBackoffEnds({ rotations, now }: SwitchFacts, otherwise: SwitchDecision): SwitchDecision {
  const left = Object.values(rotations)
    .filter((record) => !needsLoginSet(record))
    .map(({ quarantinedUntil }) => (quarantinedUntil?.getTime() ?? 0) - now.getTime())
    .filter((ms) => ms > 0);
  if (left.length === 0) return otherwise;
  return within(Math.min(...left) + 1, "until its password is rotated again", otherwise);
}

function enter(facts: SwitchFacts, family: PasswordFamily): SwitchDecision {
  if (family === "nvos") return moveTo(BRING_UP.RotateOsPassword, CHANGING);
  const isConverged = standingOf(rotationFacts(facts, family)) === "converged";
  const rotation = isConverged ? undefined : withStaged(facts.rotations.bmc, facts.targets.bmc, facts.now);
  return moveTo({ state: "rotatingbmc", retry_count: 0 }, { rotation });
}

/** For a switch in Ready. One that waits for its turn needs no timer, since it is woken when that is granted. */
export function rotateWhenDue(facts: SwitchFacts, otherwise: SwitchDecision): SwitchDecision {
  const { rotations, turn, policy, now } = facts;
  const due = PASSWORD_FAMILIES.filter((one) => isDue(facts, one) && !(one === "nvos" && awaitsNvosLogin(facts)));
  const family = due.includes("nvos") ? "nvos" : due[0];
  if (!family) return untilBackoffEnds(facts, otherwise);

  const { nvos } = rotations;
  // Without a phase of Running the state would be taken for a step of bring-up.
  const unable = family === "nvos" && (whyUnmanaged(facts) ?? (facts.record.phase !== "Running" && UNFINISHED));
  if (unable) {
    const failure = { code: "incomplete", message: unable } as const;
    const rotation = {
      ...withFailure(withoutStagedIfVouched(nvos), failure, now, policy.rotation.quarantineMs),
      forced: false,
    };
    return { kind: "continue", patch: { rotation } };
  }
  if (turn !== "granted") return amended(otherwise, { wantsTurn: true });
  return unlessRefused(
    facts,
    ({ code, message }) =>
      within(
        RECHECK_MS[code === "claimed" ? code : "other"],
        `its password is not rotated, because ${message}`,
        otherwise,
      ),
    enter(facts, family),
  );
}
