// What became of a request for many switches: shown at once, or after waiting for its operations.

import type { Client } from "@signalbox/client";
import { Expected, OperationState, type RequestResult, type SwitchFilter } from "@signalbox/proto/api";
import { updateLines } from "../versions/describe.ts";
import { CliError, EXIT_FAILED } from "./errors.ts";
import { digestsOf } from "./expected.ts";
import { PROGRAM } from "./invocation.ts";
import type { GlobalOptions, SelectionOptions, WaitingOptions } from "./options.ts";
import { type Columns, note, print, printJson, table } from "./output.ts";
import { confirm } from "./prompt.ts";
import { unlessRepeated } from "./repeating.ts";
import { NO_MATCH, narrowFilterOf, switchesPhrase } from "./selection.ts";
import type { Session } from "./session.ts";
import { naturalOrder } from "./text.ts";
import { awaitOperations, operationState } from "./waiting.ts";

export interface RequestOptions extends WaitingOptions {
  dryRun?: boolean;
  overrideHolds?: boolean;
}

const resultName = ({ switchName, switchId }: RequestResult): string => switchName || switchId;

function inNameOrder(results: readonly RequestResult[]): RequestResult[] {
  const compare = naturalOrder();
  return results.toSorted((a, b) => compare(resultName(a), resultName(b)));
}

/** A direct call is answered before its request is, so it may have failed, or lost its reply, already. */
function hasGoneWrong({ operation }: RequestResult): boolean {
  return operation?.direct === true && (operation.state === OperationState.FAILED || operation.needsOperator);
}

function columns(hasWaited: boolean): Columns<RequestResult> {
  return {
    SWITCH: resultName,
    OPERATION: ({ operation }) => operation?.id,
    RESULT: (result) => {
      const { refusal, operation, joined } = result;
      if (refusal) return "refused";
      if (!operation) return result.unrecorded ? "succeeded" : "dry-run";
      if (hasWaited || hasGoneWrong(result)) return operationState(operation);
      return joined ? "joined" : "accepted";
    },
    DETAIL: (result) =>
      result.refusal ||
      (result.operation && (hasWaited || hasGoneWrong(result)) ? result.operation.message : result.plan),
  };
}

/** Switches that are updated through their rack share its operation, whose report has them all. */
function updatesOf(results: readonly RequestResult[]): string[] {
  const distinct = new Map(results.map((result) => [result.operation?.id ?? result.switchId, result]));
  return updateLines([...distinct.values()].map(({ operation, update }) => operation?.update ?? update));
}

/** Prints the result for each switch. The command fails if any switch was refused, or its call has gone wrong. */
export async function reportRequests(
  client: Client,
  { json, wait = false, timeout }: GlobalOptions & RequestOptions,
  answers: readonly RequestResult[],
): Promise<void> {
  let results = inNameOrder(answers);
  if (results.some((result) => result.refusal || (!wait && hasGoneWrong(result)))) process.exitCode = EXIT_FAILED;
  const ids = results.flatMap(({ operation }) => operation?.id ?? []);
  if (wait && ids.length > 0) {
    const latest = new Map((await awaitOperations(client, ids, timeout)).map((each) => [each.id, each]));
    results = results.map((result) => ({ ...result, operation: latest.get(result.operation?.id ?? "") }));
  }
  if (json) return printJson(results);
  if (results.length > 0) print([...table(results, columns(wait)), ...updatesOf(results)]);
  if (!wait && ids.length === 1) note(`To follow it: ${PROGRAM} operation wait ${ids[0]}`);
}

/** With a `warning` such as "power off", it makes a dry run first, and asks the user to confirm those switches. */
export async function confirmAndRequest(
  session: Session<SelectionOptions & RequestOptions>,
  warning: string | undefined,
  call: (
    client: Client,
    asked: { filter: SwitchFilter; dryRun: boolean; expected?: Expected },
  ) => Promise<{ results: RequestResult[] }>,
): Promise<void> {
  const { options } = session;
  const { dryRun = false } = options;
  const filter = narrowFilterOf(session);
  const client = await session.api();

  async function request(isDry: boolean, expected?: Expected): Promise<RequestResult[]> {
    const { results } = await call(client, { filter, dryRun: isDry, expected });
    if (results.length === 0) throw new CliError(NO_MATCH);
    return inNameOrder(results);
  }

  const planned = dryRun || options.yes || !warning ? undefined : await unlessRepeated(request(true));
  if (!planned) return reportRequests(client, options, await request(dryRun));

  const refused = new Map(planned.flatMap((result) => (result.refusal ? [[result.switchId, result]] : [])));
  const willing = planned.filter(({ refusal }) => !refusal);
  if (willing.length === 0) return reportRequests(client, options, planned);
  note(updatesOf(willing).slice(1));
  await confirm(options, `${warning} ${switchesPhrase(willing.map(resultName))}`);
  const expected = Expected.create({
    switches: willing.map(({ switchId }) => ({ switchId })),
    manifestDigests: digestsOf(willing.map(({ update }) => update)),
  });
  // Those that the dry run refused were not confirmed, and its reason says more than that.
  const answers = (await request(false, expected)).filter(({ switchId }) => !refused.has(switchId));
  await reportRequests(client, options, [...refused.values(), ...answers]);
}
