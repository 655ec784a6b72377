import { BRING_UP, type ProblemCode } from "@signalbox/model";
import { moveTo, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { adopt } from "../steps/adoption.ts";
import { failBringUp } from "../steps/bring-up.ts";

/** Links the switch's NVOS ports, and waits until the primary one has an address (S03 to S06, X10). */
export function initializing(facts: SwitchFacts): SwitchDecision {
  const { record, expected, ports } = facts;
  const refuse = (cause: string, code: ProblemCode = "incomplete"): SwitchDecision =>
    failBringUp({ step: "Initializing", code, cause });
  if (record.deleted) return moveTo({ state: "deleting" });
  if (!record.bmcMac) return refuse("the switch has no BMC MAC");
  if (!expected) return refuse(`no expected switch has the BMC MAC ${record.bmcMac}`);

  const [primary] = expected.nvosMacs;
  if (!primary) return refuse("the expected switch declares no NVOS port");
  const foreign = ports.find(({ switchId }) => switchId !== null && switchId !== record.id);
  if (foreign) return refuse(`the NVOS port ${foreign.mac} belongs to the switch ${foreign.switchId}`, "inUse");

  const patch = { linkPorts: ports.filter(({ switchId }) => switchId === null).map(({ mac }) => mac) };
  if (!ports.some(({ mac }) => mac === primary))
    return { kind: "wait", reason: `the primary NVOS port ${primary} has no address yet`, patch };
  // An import raises the switch's revision, so this holds only if the inventory still says so (X41).
  if (expected.adoption) return adopt(facts, expected.serialNumber, patch);
  return moveTo(BRING_UP.DisableMtls, { ...patch, adoption: null });
}
