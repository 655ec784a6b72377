import { type Client, isSettled, waitForOperations } from "@signalbox/client";
import { type Operation, OperationState } from "@signalbox/proto/api";
import { EXIT_FAILED, EXIT_UNFINISHED } from "./errors.ts";
import { PROGRAM } from "./invocation.ts";
import type { GlobalOptions, WaitingOptions } from "./options.ts";
import { note, print, printJson } from "./output.ts";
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

/** Prints the answer to a request that is one operation: at once, or with `--wait` when that has settled. */
export async function reportOperation(
  client: Client,
  { json, wait, timeout }: GlobalOptions & WaitingOptions,
  answer: { operation: Operation; joined: boolean },
): Promise<void> {
  const { id } = answer.operation;
  const [operation = answer.operation] = wait ? await awaitOperations(client, [id], timeout) : [];
  if (json) return printJson({ ...answer, operation });
  if (wait || operation.endedAt) return print(progressLine(operation));
  print(`${targetName(operation)}: ${answer.joined ? "joined" : "accepted"} ${id}: ${operation.message}`);
  note(`To follow it: ${PROGRAM} operation wait ${id}`);
}
