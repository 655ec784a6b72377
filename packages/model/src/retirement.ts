// The decommissioning of a whole rack. Each switch goes its usual way, and this only tells what has come of them all.
import type { OperationState } from "./operation.ts";
import type { ProblemCode } from "./problem.ts";
import { isDecommissioned, type SwitchState } from "./switch-state.ts";

/** The plan of its operation. A switch has no operation if it had begun, and that was abandoned. */
export interface Retirement {
  switches: { id: string; name: string; operationId: string | null }[];
}

export interface RetiringSwitch {
  id: string;
  name: string;
  /** Null once its record is gone. */
  state: SwitchState | null;
  operation: { state: OperationState; message: string; code: ProblemCode | null } | null;
}

export interface RetirementResult {
  state: "running" | "succeeded" | "failed";
  message: string;
  code?: ProblemCode;
}

const isWiped = ({ state, operation }: RetiringSwitch): boolean =>
  operation?.state === "succeeded" || (state !== null && isDecommissioned(state));

const isUnderWay = (one: RetiringSwitch): boolean =>
  !isWiped(one) && (one.operation?.state === "pending" || one.state?.state === "decommissioning");

export function retirementResult(switches: readonly RetiringSwitch[]): RetirementResult {
  const left = switches.filter((one) => !isWiped(one));
  const tally = `${switches.length - left.length} of ${switches.length} switches are decommissioned`;
  if (left.length === 0) return { state: "succeeded", message: tally };
  if (left.some(isUnderWay)) return { state: "running", message: tally };
  const causes = [...Map.groupBy(left, ({ operation }) => operation?.message ?? "its record is gone")].map(
    ([cause, same]) => `${same.map(({ name }) => name).join(", ")}: ${cause}`,
  );
  const code = left.find(({ operation }) => operation?.code)?.operation?.code ?? "terminated";
  return { state: "failed", code, message: `${tally}; not ${causes.join("; ")}` };
}
