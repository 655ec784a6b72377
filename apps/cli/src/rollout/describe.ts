// A rollout, or the plan of one, in words.
import { resumingCommands } from "@signalbox/model";
import type { Rollout, RolloutRack } from "@signalbox/proto/api";
import { PROGRAM } from "../kit/invocation.ts";
import { details, table } from "../kit/output.ts";
import { count, duration, someOf, timeAndAge } from "../kit/text.ts";
import { manifestText, updateLines } from "../versions/describe.ts";

const rackNames = (racks: RolloutRack[], most = 5): string =>
  someOf(
    racks.map(({ rackId }) => rackId),
    most,
  );

export function waitText({ waitingFor }: Rollout): string | undefined {
  if (!waitingFor) return undefined;
  const { code, message, until } = waitingFor;
  if (!until) return message;
  const end = `${until.toISOString().replace(/\.\d+/, "")} (in ${duration(until.getTime() - Date.now())})`;
  return `${message}, until ${end}${code === "check" ? " at the latest" : ""}`;
}

function wavesText({ id, wave, waves = 0, strategy }: Rollout): string | undefined {
  if (strategy?.soak === undefined || waves === 0) return undefined;
  const each = `each is checked after a soak of ${strategy.soak}`;
  return `${id ? `${wave} of ` : ""}${waves}${strategy.waves ? ` (${strategy.waves})` : ""}; ${each}`;
}

function earlierText({ earlier }: RolloutRack): string {
  if (!earlier?.complete) return "needs --manifest, since no known manifest has the versions of";
  return `to ${earlier.manifests.map(manifestText).join(" and ")}${earlier.needsToken ? ", with --token-file," : ""} for`;
}

/** What a rollback would do, for a rollout that has yet to begin. */
export function rollbackLines({ racks, rollbackOf }: Rollout): string[] {
  if (rollbackOf) return [];
  const alike = Map.groupBy(
    racks.filter(({ earlier, wave }) => earlier && wave),
    earlierText,
  );
  return [...alike].flatMap(([text, same]) => details({ Rollback: `${text} ${rackNames(same)}` }));
}

function adviceText({ id, needsAttention, phase, racks }: Rollout): string | undefined {
  if (phase === "paused") return `${PROGRAM} rollout resume ${id}`;
  if (!needsAttention || phase === "stopping") return undefined;
  const retry = racks.some(({ state, reason }) => state === "failed" && reason !== "checkFailed")
    ? " --retry-failed"
    : "";
  return `cure the cause, and then: ${PROGRAM} rollout resume ${id}${retry}`;
}

/** Neither a retry nor a rollback takes a rack whose switches are in Error. Resuming others does nothing. */
function resumingText({ phase, racks }: Rollout): string | undefined {
  if (phase !== "stopped" && phase !== "failed") return undefined;
  return resumingCommands(racks.flatMap(({ rackId, reason }) => (reason === "cycleFailed" ? rackId : [])));
}

export function summaryLines(rollout: Rollout): string[] {
  const { id, pause, waitingFor, racks } = rollout;
  return details({
    Rollout: id,
    "Rollback of": rollout.rollbackOf,
    State: id ? (rollout.phase ?? rollout.state) : "dry run",
    Progress: rollout.message,
    Paused: pause && `by ${pause.by} at ${timeAndAge(pause.at)}${pause.reason && `: ${pause.reason}`}`,
    "Waiting for": waitText(rollout),
    "Waiting since": timeAndAge(waitingFor?.since),
    Waves: wavesText(rollout),
    Window: rollout.strategy?.window,
    Limits: `${count(rollout.maxConcurrent, "rack")} at once, stopping at ${count(rollout.maxFailures, "failure")}`,
    Held: rackNames(racks.filter(({ reason }) => reason === "held")),
    "Left out": rackNames(racks.filter(({ state, reason }) => state === "skipped" && reason === "unavailable")),
    Requested: id && `by ${rollout.requester} at ${timeAndAge(rollout.requestedAt)}`,
    Ended: timeAndAge(rollout.endedAt),
    "Do first": resumingText(rollout),
    "To go on": adviceText(rollout),
    "To go back": rollout.phase === "stopped" ? `${PROGRAM} rollout rollback ${id}` : undefined,
    "To give up": rollout.phase === "stopped" ? `${PROGRAM} rollout cancel ${id}` : undefined,
  });
}

export function rolloutLines(rollout: Rollout): string[] {
  const racks = table(rollout.racks, {
    RACK: ({ rackId }) => rackId,
    STATE: ({ state }) => state,
    OPERATION: ({ operationId }) => operationId,
    ...(rollout.strategy?.waves && { WAVE: ({ wave }: RolloutRack) => wave }),
    DETAIL: ({ message }) => message,
  });
  return [
    ...summaryLines(rollout),
    "",
    ...racks,
    ...updateLines([rollout.update]),
    ...(rollout.id ? [] : rollbackLines(rollout)),
  ];
}
