import { forEachObject } from "../kit/each.ts";
import { keptPauseText, liftedText, type PauseOptions, pauseToLift, seenPauses } from "../kit/expected.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { note } from "../kit/output.ts";
import { matchingSwitches, narrowFilterOf, selectedSwitches } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";

export async function pause(session: Session<SelectionOptions & PauseOptions>): Promise<void> {
  const { options } = session;
  const filter = narrowFilterOf(session);
  const client = await session.api();
  await forEachObject(options, await selectedSwitches(client, filter), async ({ id, name, pause }) => {
    const expected = options.replace ? seenPauses(pause) : undefined;
    const data = await client.switches.pauseSwitch({ switch: id, reason: options.reason, expected });
    if (data.keptEarlier && data.switch?.pause) note(keptPauseText(name, data.switch.pause));
    return { data, text: `${name} is paused${data.inFlight ? `; pausing does not stop this: ${data.inFlight}` : ""}` };
  });
}

export async function unpause(session: Session<SelectionOptions & { expect?: string[] }>): Promise<void> {
  const { options } = session;
  const filter = narrowFilterOf(session, { offersAll: true });
  const client = await session.api();
  const switches = options.all
    ? await matchingSwitches(client, { ...filter, paused: true })
    : await selectedSwitches(client, filter);
  if (switches.length === 0) note("No switch is paused.");
  const lifted = new Set<string>();
  await forEachObject(options, switches, async ({ id, name, pause }) => {
    const data = await client.switches.unpauseSwitch({ switch: id, expected: pauseToLift(options, pause) });
    if (pause) lifted.add(liftedText(pause));
    return { data, text: `${name} ${pause ? "is no longer" : "was not"} paused` };
  });
  note([...lifted]);
}
