import {
  bmcLoginPath,
  type DecommissioningStep,
  generatedNvosPasswordPath,
  nvosLoginPath,
  pendingBmcLoginPath,
  perSwitchPaths,
  type StateOf,
  type SwitchState,
  versionPath,
} from "@signalbox/model";
import { ResetKind } from "@signalbox/proto/internal";
import { IDLE, moveTo, retry, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import {
  decommissioningState,
  followNvosReset,
  resetNvos,
  resetThroughBmc,
  unsettledNvosReset,
  whileClaimed,
} from "../steps/resets.ts";
import { awaitDhcpRefusal, suppressDhcp, suppressExplorer } from "../steps/suppressions.ts";

type PlainStep = Exclude<DecommissioningStep, "waitingfornvosfactoryreset" | "nvosfactoryresetoutcomeunknown">;

function at(state: PlainStep): SwitchState {
  return decommissioningState({ state });
}

/** Begins decommissioning once the operation has the switch's claim (S31). */
export function startDecommissioning(facts: SwitchFacts): SwitchDecision {
  const start = moveTo(at("suppressingsiteexplorer"), {
    decommissionRequested: false,
    operations: [{ slot: "decommission", state: "running" }],
  });
  return whileClaimed(facts, start);
}

/**
 * Deletes the managed logins, and the records of their rotation (W04). The BMC's pinned certificate goes too: a reset
 * replaces it, and the gateway does not learn of one that was made by hand (S73).
 */
function deleteCredentials({ rotations, targets }: SwitchFacts, bmcMac: string): SwitchDecision {
  const message = "the switch is at factory defaults, and its managed credentials are gone";
  const done = moveTo(at("decommissioned"), {
    rotation: "none",
    operations: [{ slot: "decommission", state: "succeeded", message }],
  });
  // A rotation that failed may have left the target's password, which no record names.
  const own = Object.values(rotations).flatMap((record) => {
    const target = targets[record.family];
    return [...perSwitchPaths(record), ...(target?.perSwitch ? [versionPath(record.family, target, bmcMac)] : [])];
  });
  return {
    kind: "call",
    name: "deleteLogins",
    request: [
      bmcLoginPath(bmcMac),
      nvosLoginPath(bmcMac),
      generatedNvosPasswordPath(bmcMac),
      pendingBmcLoginPath(bmcMac),
      ...new Set(own),
    ],
    onReply: () => ({ kind: "call", name: "forgetBmc", request: { mac: bmcMac }, onReply: () => done }),
  };
}

/**
 * Takes the switch back to factory defaults. No step leads to Error: one that lacks something is retried, and one whose
 * outcome is in doubt waits for an operator to resolve it (S58 to S74).
 */
export function decommissioning(
  { decommissioning_state: step }: StateOf<"decommissioning">,
  facts: SwitchFacts,
): SwitchDecision {
  const { bmcMac, deleted } = facts.record;
  if (step.state === "decommissioned") return deleted ? moveTo({ state: "deleting" }) : IDLE;
  const nvosMac = facts.expected?.nvosMacs[0];
  if (!bmcMac || !nvosMac) return retry("the switch has no BMC MAC, or no expected switch with an NVOS port");

  switch (step.state) {
    case "suppressingsiteexplorer":
      return suppressExplorer(facts, bmcMac, at("factoryresetnvos"));
    case "factoryresetnvos":
      return resetNvos(facts);
    case "waitingfornvosfactoryreset":
      return followNvosReset(facts, step.job_id);
    case "nvosfactoryresetoutcomeunknown":
      return unsettledNvosReset(facts, {
        code: "outcomeUnknown",
        cause: `the outcome of the request to reset NVOS is unknown: ${step.error}`,
        backendMessage: step.error,
      });
    case "suppressingnvosdhcp":
      return suppressDhcp(facts, nvosMac, at("rebootingswitch"));
    case "rebootingswitch":
      return resetThroughBmc(facts, {
        step: "RebootingSwitch",
        what: "the restart",
        kind: ResetKind.RESTART_SYSTEM,
        next: at("waitingfornvosdhcpacknowledgement"),
      });
    case "waitingfornvosdhcpacknowledgement":
      return awaitDhcpRefusal(facts, nvosMac, at("suppressingbmcdhcp"));
    case "suppressingbmcdhcp":
      return suppressDhcp(facts, bmcMac, at("factoryresetbmc"));
    case "factoryresetbmc":
      return resetThroughBmc(facts, {
        step: "FactoryResetBmc",
        what: "the BMC's factory reset",
        kind: ResetKind.FACTORY_RESET_BMC,
        next: at("waitingforbmcdhcpacknowledgement"),
      });
    case "waitingforbmcdhcpacknowledgement":
      return awaitDhcpRefusal(facts, bmcMac, at("deletingmanagedcredentials"));
    case "deletingmanagedcredentials":
      return deleteCredentials(facts, bmcMac);
  }
}
