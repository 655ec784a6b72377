import { setTimeout as sleep } from "node:timers/promises";
import { type Operation, OperationState } from "@signalbox/proto/api";
import type { Client } from "./connect.ts";
import { isPassingOutage } from "./failure.ts";
import { listOperations, MAX_PAGE_SIZE } from "./lists.ts";

const FIRST_POLL_MS = 50;
const SLOWEST_POLL_MS = 1000;

/** It has ended, or will not go on until an operator acts. */
export function isSettled({ state, needsOperator }: Operation): boolean {
  return needsOperator || (state !== OperationState.PENDING && state !== OperationState.RUNNING);
}

export interface WaitOptions {
  /** No limit when absent. */
  timeoutMs?: number;
  /** Called with each operation when first read, and whenever its state or message changes. */
  onChange?: (operation: Operation) => void;
}

async function readOperations(client: Client, ids: string[]): Promise<Operation[]> {
  const operations: Operation[] = [];
  for (let start = 0; start < ids.length; start += MAX_PAGE_SIZE) {
    const query = { ids: ids.slice(start, start + MAX_PAGE_SIZE) };
    operations.push(...(await Array.fromAsync(listOperations(client, query))));
  }
  const found = new Set(operations.map(({ id }) => id));
  const unknown = ids.find((id) => !found.has(id));
  if (unknown !== undefined) throw new Error(`there is no operation ${unknown}`);
  return operations;
}

/**
 * Waits until all are settled or the time is up, and gives them as they then stand, in the order of `ids`.
 * It polls the list, because one call then covers a thousand operations and shows progress before their end.
 */
export async function waitForOperations(
  client: Client,
  ids: readonly string[],
  { timeoutMs = Infinity, onChange }: WaitOptions = {},
): Promise<Operation[]> {
  const deadline = Date.now() + timeoutMs;
  const latest = new Map<string, Operation>();
  let open = [...new Set(ids)];
  let answeredAt = Date.now();

  for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.5, SLOWEST_POLL_MS)) {
    try {
      for (const operation of await readOperations(client, open)) {
        const before = latest.get(operation.id);
        latest.set(operation.id, operation);
        const changed = before?.state !== operation.state || before.message !== operation.message;
        if (changed || isSettled(operation)) onChange?.(operation);
      }
      open = open.filter((id) => !isSettled(latest.get(id) as Operation));
      answeredAt = Date.now();
    } catch (error) {
      if (!isPassingOutage(error, answeredAt) || latest.size === 0) throw error;
    }
    const left = deadline - Date.now();
    if (open.length === 0 || left <= 0) return ids.map((id) => latest.get(id) as Operation);
    await sleep(Math.min(pause, left));
  }
}
