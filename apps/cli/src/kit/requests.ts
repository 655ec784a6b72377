// What became of a request for many switches: shown at once, or after waiting for its operations.
import type { Client } from "@signalbox/client";
import type { RequestResult } from "@signalbox/proto/api";
import { EXIT_FAILED } from "./errors.ts";
import type { GlobalOptions, WaitingOptions } from "./options.ts";
import { type Columns, note, print, printJson, table } from "./output.ts";
import { naturalOrder } from "./text.ts";
import { awaitOperations, operationState } from "./waiting.ts";

export interface RequestOptions extends WaitingOptions {
  dryRun?: boolean;
}

export const resultName = ({ switchName, switchId }: RequestResult): string => switchName || switchId;

export function inNameOrder(results: readonly RequestResult[]): RequestResult[] {
  const compare = naturalOrder();
  return results.toSorted((a, b) => compare(resultName(a), resultName(b)));
}

function columns(hasWaited: boolean): Columns<RequestResult> {
  return {
    SWITCH: resultName,
    OPERATION: ({ operation }) => operation?.id,
    RESULT: ({ refusal, operation, joined }) => {
      if (refusal) return "refused";
      if (!operation) return "dry-run";
      if (hasWaited) return operationState(operation);
      return joined ? "joined" : "accepted";
    },
    DETAIL: ({ refusal, operation, plan }) => refusal || (hasWaited ? operation?.message : plan),
  };
}

/** Any refusal fails the command. */
export async function reportRequests(
  client: Client,
  { json, wait = false, timeout }: GlobalOptions & RequestOptions,
  answers: readonly RequestResult[],
): Promise<void> {
  let results = inNameOrder(answers);
  if (results.some(({ refusal }) => refusal)) process.exitCode = EXIT_FAILED;
  const ids = results.flatMap(({ operation }) => operation?.id ?? []);
  if (wait && ids.length > 0) {
    const latest = new Map((await awaitOperations(client, ids, timeout)).map((each) => [each.id, each]));
    results = results.map((result) => ({ ...result, operation: latest.get(result.operation?.id ?? "") }));
  }
  if (json) return printJson(results);
  if (results.length > 0) print(table(results, columns(wait)));
  if (!wait && ids.length === 1) note(`To follow it: signalbox operation wait ${ids[0]}`);
}
