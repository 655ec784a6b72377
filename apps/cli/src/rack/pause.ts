import { print, printJson } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";

export async function pause({ args: [rackId = ""], options, api }: Session<{ reason: string }>): Promise<void> {
  const answer = await (await api()).racks.pauseRack({ rackId, reason: options.reason });
  if (options.json) printJson(answer);
  else print([`${rackId} is paused`, ...answer.inFlight.map((call) => `Not stopped: ${call}`)]);
}

export async function unpause({ args: [rackId = ""], options, api }: Session): Promise<void> {
  const answer = await (await api()).racks.unpauseRack({ rackId });
  if (options.json) printJson(answer);
  else print(`${rackId} is not paused`);
}
