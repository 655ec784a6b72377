import type { Explanation, Operation, Switch } from "@signalbox/proto/api";
import { asTyped } from "../kit/invocation.ts";
import type { Details } from "../kit/output.ts";
import { timeAndAge } from "../kit/text.ts";
import { operationState } from "../kit/waiting.ts";

/** `sw100ns` and 50 bits of the hash, which tell 50,000 switches apart. */
const SHORT_ID_LENGTH = 17;

export const shortId = (id: string): string => id.slice(0, SHORT_ID_LENGTH);

export function labelText(labels: Record<string, string>): string {
  const terms = Object.entries(labels).map(([key, value]) => (value ? `${key}=${value}` : key));
  return terms.sort().join(",");
}

/** What sets a switch apart from others in its state. */
export function conditions({
  state,
  usable,
  pause,
  reachable,
  markedForDeletion,
  powerState,
  explanation,
}: Switch): string {
  const holds = {
    paused: pause !== undefined,
    "needs-operator": explanation?.needsOperator,
    overdue: explanation?.overdue,
    "not-usable": state === "Ready" && !usable,
    unreachable: reachable === false,
    "powered-off": powerState === "off",
    deleting: markedForDeletion,
  };
  return Object.entries(holds)
    .flatMap(([name, isSo]) => (isSo ? name : []))
    .join(",");
}

export function openOperationsText(operations: Operation[]): string {
  return operations.map((each) => `${each.id} (${each.kind}, ${operationState(each)})`).join(", ");
}

export function explanationDetails(explanation: Explanation | undefined): Details {
  if (!explanation) return {};
  const { summary, since, overdue, failure, advice, command } = explanation;
  return {
    Summary: summary,
    Since: `${timeAndAge(since)}${overdue ? ", overdue" : ""}`,
    "Failed step": failure?.step,
    Job: failure?.jobId,
    "Backend said": failure?.backendMessage,
    Advice: advice,
    Run: asTyped(command),
  };
}
