import { keptPauseText, liftedText, type PauseOptions, pauseToLift, seenPauses } from "../kit/expected.ts";
import { note, print, printJson } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";

export async function pause({ args: [rackId = ""], options, api }: Session<PauseOptions>): Promise<void> {
  const { racks } = await api();
  const expected = options.replace ? seenPauses((await racks.getRack({ rackId })).rack?.pause) : undefined;
  const answer = await racks.pauseRack({ rackId, reason: options.reason, expected });
  if (answer.keptEarlier && answer.rack?.pause) note(keptPauseText(rackId, answer.rack.pause));
  if (options.json) printJson(answer);
  else print([`${rackId} is paused`, ...answer.inFlight.map((call) => `Not stopped: ${call}`)]);
}

export async function unpause({ args: [rackId = ""], options, api }: Session<{ expect?: string[] }>): Promise<void> {
  const { racks } = await api();
  const pause = (await racks.getRack({ rackId })).rack?.pause;
  const answer = await racks.unpauseRack({ rackId, expected: pauseToLift(options, pause) });
  if (pause) note(liftedText(pause));
  if (options.json) printJson(answer);
  else print(`${rackId} is not paused`);
}
