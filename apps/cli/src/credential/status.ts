import { setTimeout as sleep } from "node:timers/promises";
import { type Client, isPassingOutage, listPasswords } from "@signalbox/client";
import type { PasswordStatus, RotationStatus, SwitchFilter } from "@signalbox/proto/api";
import { CliError, EXIT_FAILED, EXIT_UNFINISHED } from "../kit/errors.ts";
import type { SelectionOptions, WaitingOptions } from "../kit/options.ts";
import { note, print, printJson } from "../kit/output.ts";
import { filterOf } from "../kit/selection.ts";
import type { Run } from "../kit/session.ts";
import { familyLines, passwordTable, progressLine } from "./describe.ts";

const LOOK_EVERY_MS = { first: 200, last: 5_000 };
const USUAL_LIMIT = 100;

interface Scope {
  family: string;
  filter?: SwitchFilter;
}

const isUnderWay = ({ lags }: RotationStatus): boolean =>
  lags.some(({ stuck, cause }) => !stuck && cause !== "retained" && cause !== "set_by_hand");
const isStuck = ({ lags }: RotationStatus): boolean => lags.some(({ stuck }) => stuck);

/** Shows progress until nothing is under way, and sets the exit status. A known failure outranks a result that is open. */
export async function awaitRotation(client: Client, scope: Scope, timeoutMs = Infinity): Promise<RotationStatus[]> {
  const endsAt = performance.now() + timeoutMs;
  let families: RotationStatus[] | undefined;
  let shown = "";
  let answeredAt = 0;
  for (let pauseMs = LOOK_EVERY_MS.first; ; pauseMs = Math.min(pauseMs * 1.3, LOOK_EVERY_MS.last)) {
    try {
      ({ families } = await client.rotation.getRotationStatus(scope));
      answeredAt = Date.now();
    } catch (error) {
      if (!families || !isPassingOutage(error, answeredAt)) throw error;
    }
    if (!families.some(isUnderWay)) break;
    const progress = families.map(progressLine);
    if (progress.join() !== shown) note(progress);
    shown = progress.join();
    if (performance.now() >= endsAt) {
      note("Stopped waiting. The rotation goes on.");
      process.exitCode = EXIT_UNFINISHED;
      break;
    }
    await sleep(Math.min(pauseMs, endsAt - performance.now()));
  }
  if (families.some(isStuck)) process.exitCode = EXIT_FAILED;
  return families;
}

interface Shown {
  json: boolean;
  /** Also those with nothing left to do. */
  all?: boolean;
  limit?: number;
  /** More fields for the JSON. */
  extra?: object;
}

export async function printStatus(
  client: Client,
  scope: Scope,
  families: RotationStatus[],
  { json, all = false, limit = USUAL_LIMIT, extra }: Shown,
): Promise<void> {
  const passwords: PasswordStatus[] = [];
  const lags = families.flatMap((family) => family.lags);
  const causesOf = (isStuck: boolean): string[] => lags.flatMap(({ cause, stuck }) => (stuck === isStuck ? cause : []));
  // Those that are stuck must not be crowded out by thousands that only wait for their turn.
  for (const causes of [causesOf(true), causesOf(false), all ? ["none"] : []].filter(({ length }) => length > 0))
    for await (const one of listPasswords(client, { ...scope, causes, pageSize: limit && limit + 1 })) {
      passwords.push(one);
      if (limit && passwords.length > limit) break;
    }
  const more = limit > 0 && passwords.splice(limit).length > 0;
  if (json) printJson({ ...extra, families, passwords, more });
  else print([...families.flatMap(familyLines), ...(passwords.length > 0 ? ["", ...passwordTable(passwords)] : [])]);
  if (more) note(`Only the first ${limit} are shown. "credential status --limit 0" shows all.`);
}

interface StatusOptions extends SelectionOptions, WaitingOptions {
  family?: string;
  limit: number;
}

export const status: Run<StatusOptions> = async (session) => {
  const { options, args } = session;
  const { family = "", json, limit } = options;
  const client = await session.api();
  const scope = { family, filter: filterOf(session) };
  const families = options.wait
    ? await awaitRotation(client, scope, options.timeout)
    : (await client.rotation.getRotationStatus(scope)).families;
  const isNarrow = args.length > 0 || Boolean(options.rack ?? options.selector ?? options.state);
  if (isNarrow && families.every((one) => one.converged + one.pending + one.quarantined + one.retained === 0))
    throw new CliError("no managed switch matches");
  await printStatus(client, scope, families, { json, limit, all: options.all || isNarrow });
};
