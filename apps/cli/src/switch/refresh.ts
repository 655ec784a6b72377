import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@signalbox/client";
import type { SwitchRefresh } from "@signalbox/proto/api";
import { CliError, EXIT_FAILED, EXIT_UNFINISHED } from "../kit/errors.ts";
import type { SelectionOptions, WaitingOptions } from "../kit/options.ts";
import { type Columns, note, print, printJson, table } from "../kit/output.ts";
import { NO_MATCH, narrowFilterOf } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { count, naturalOrder } from "../kit/text.ts";

const IDS_PER_CALL = 1000;
const LOOK_EVERY_MS = 300;
const DEFAULT_TIMEOUT_MS = 300_000;

const has = (status: string) => (one: SwitchRefresh) => one.parts.some((part) => part.status === status);

async function look(client: Client, ids: string[], requestedAt: Date | undefined): Promise<SwitchRefresh[]> {
  const found: SwitchRefresh[] = [];
  for (let from = 0; from < ids.length; from += IDS_PER_CALL) {
    const switchIds = ids.slice(from, from + IDS_PER_CALL);
    found.push(...(await client.refresh.getRefresh({ switchIds, requestedAt })).switches);
  }
  return found;
}

/** Parts that failed for one reason are named together. */
function detailOf({ parts }: SwitchRefresh): string {
  const failed = parts.filter(({ status }) => status === "failed");
  return [...Map.groupBy(failed, ({ message }) => message)]
    .map(([message, same]) => `${same.map(({ part }) => part).join(", ")}: ${message}`)
    .join(". ");
}

function columnsOf([first]: SwitchRefresh[]): Columns<SwitchRefresh> {
  const parts = (first?.parts ?? []).map(({ part }, at) => [
    part.toUpperCase(),
    (one: SwitchRefresh) => one.parts[at]?.status,
  ]);
  return { SWITCH: ({ switchName }) => switchName, ...Object.fromEntries(parts), DETAIL: detailOf };
}

export async function refresh(session: Session<SelectionOptions & WaitingOptions>): Promise<void> {
  const { json, wait = true, timeout = DEFAULT_TIMEOUT_MS } = session.options;
  const filter = narrowFilterOf(session, { offersAll: true });
  const client = await session.api();
  const { switchIds, requestedAt } = await client.refresh.refreshSwitches({ filter });
  if (switchIds.length === 0) throw new CliError(NO_MATCH);

  const until = performance.now() + timeout;
  const latest = new Map<string, SwitchRefresh>();
  for (let open = switchIds; ; await sleep(LOOK_EVERY_MS + open.length)) {
    const found = await look(client, open, requestedAt);
    for (const id of open) latest.delete(id);
    for (const one of found) latest.set(one.switchId, one);
    open = found.filter(has("pending")).map(({ switchId }) => switchId);
    if (!wait || open.length === 0 || performance.now() >= until) break;
  }

  const compare = naturalOrder();
  const results = [...latest.values()].sort((a, b) => compare(a.switchName, b.switchName));
  const pending = wait ? results.filter(has("pending")).length : 0;
  if (pending > 0) note(`Stopped waiting for ${count(pending, "switch")}. The readings go on.`);
  if (results.some(has("failed"))) process.exitCode = EXIT_FAILED;
  else if (pending > 0) process.exitCode = EXIT_UNFINISHED;
  if (json) printJson(results);
  else print(table(results, columnsOf(results)));
}
