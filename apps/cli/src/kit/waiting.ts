import { type Client, isSettled, waitForOperations } from "@signalbox/client";
import { type Operation, OperationState } from "@signalbox/proto/api";
import { EXIT_FAILED, EXIT_UNFINISHED } from "./errors.ts";
import { note } from "./output.ts";
import { count, enumWords } from "./text.ts";

/** Up to this many operations are followed step by step; of more, only the ends are shown. */
const MAX_DETAILED = 20;

export function operationState({ state, needsOperator }: Operation): string {
  return needsOperator ? "needs-operator" : enumWords(state, "OPERATION_STATE_");
}

export function targetName({ switchName, switchId, rackId }: Operation): string {
  return switchName || switchId || rackId;
}

export function progressLine(operation: Operation): string {
  const { kind, message } = operation;
  return `${targetName(operation)}: ${kind} ${operationState(operation)}${message ? `: ${message}` : ""}`;
}

/** A known failure outranks a result that is still open. */
export function exitStatus(operations: readonly Operation[]): number {
  const settled = operations.filter(isSettled);
  if (settled.some(({ state }) => state !== OperationState.SUCCEEDED)) return EXIT_FAILED;
  return settled.length < operations.length ? EXIT_UNFINISHED : 0;
}

/** Shows progress on standard error until all have settled, and sets the exit status. */
export async function awaitOperations(client: Client, ids: string[], timeoutMs?: number): Promise<Operation[]> {
  const earlier = process.exitCode;
  const total = new Set(ids).size;
  let ended = 0;
  const operations = await waitForOperations(client, ids, {
    timeoutMs,
    onChange(operation): void {
      if (isSettled(operation)) ended++;
      else if (total > MAX_DETAILED) return;
      note(`[${ended}/${total}] ${progressLine(operation)}`);
    },
  });
  if (ended < total) note(`Stopped waiting with ${count(total - ended, "operation")} open. Nothing was cancelled.`);
  process.exitCode = earlier || exitStatus(operations);
  return operations;
}
