// An action that was answered with 202 counts as accepted. Its task is watched for a moment all the same, so that one
// that fails at once is not passed off as done.
import { setTimeout as sleep } from "node:timers/promises";
import { BmcError } from "../failure.ts";
import type { RedfishClient } from "./client.ts";
import { linkAt, listAt, type Resource, stringAt } from "./json.ts";
import { bodyOf, describe, isSuccess, retryAfterMs, wordsOf } from "./replies.ts";
import type { Reply } from "./transport.ts";

const WATCH_MS = 3_000;
const POLL_MS = 250;
/** A monitor's answer that may be about the monitor or the login, and not about the action. */
const INCONCLUSIVE = [401, 403, 404, 405, 410, 429, 502, 503, 504];

type TaskStatus = "running" | "done" | { failure: string };

export function taskStatus(task: Resource | undefined): TaskStatus | undefined {
  const state = stringAt(task, "TaskState");
  if (!state) return undefined;
  const completed = state === "Completed";
  if (completed && stringAt(task, "TaskStatus") !== "Critical") return "done";
  if (!completed && !["Exception", "Killed", "Cancelled"].includes(state)) return "running";
  return { failure: `its task ended as ${state}: ${wordsOf(listAt(task, "Messages")) || "no reason given"}` };
}

/** Says why the task failed. Returns undefined if it succeeded, is still running, or can no longer be read. */
export async function taskFailure(client: RedfishClient, accepted: Reply): Promise<string | undefined> {
  const signal = AbortSignal.timeout(WATCH_MS);
  const endsAt = performance.now() + WATCH_MS;
  const read = (link: string): Promise<Reply> => client.sendAsIs({ method: "GET", link, signal });
  let reply = accepted;
  let task = linkAt(bodyOf(accepted));
  const monitor = accepted.headers.location ?? task;

  async function poll(link: string): Promise<TaskStatus> {
    reply = await read(link);
    const own = taskStatus(bodyOf(reply));
    if (own) task = linkAt(bodyOf(reply)) ?? task;
    if (own || reply.status === 202) return own ?? "running";
    if (reply.status >= 400 && !INCONCLUSIVE.includes(reply.status))
      return { failure: describe("its task monitor", reply) };
    // bmcweb's monitor answers 204 however the task ended, and 404 from then on.
    const ended = isSuccess(reply) || reply.status === 404;
    return (ended && task ? taskStatus(bodyOf(await read(task))) : undefined) ?? "done";
  }

  try {
    let status = taskStatus(bodyOf(accepted)) ?? "running";
    while (status === "running" && monitor) {
      const waitMs = Math.max(POLL_MS, retryAfterMs(reply) ?? 0);
      if (performance.now() + waitMs >= endsAt) break;
      await sleep(waitMs);
      status = await poll(monitor);
    }
    return typeof status === "object" ? status.failure : undefined;
  } catch (error) {
    if (error instanceof BmcError) return undefined;
    throw error;
  }
}
