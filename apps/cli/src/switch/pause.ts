import { forEachObject } from "../kit/each.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { note } from "../kit/output.ts";
import { matchingSwitches, narrowFilterOf, selectedSwitches } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";

export async function pause(session: Session<SelectionOptions & { reason: string }>): Promise<void> {
  const { options } = session;
  const filter = narrowFilterOf(session);
  const client = await session.api();
  await forEachObject(options, await selectedSwitches(client, filter), async ({ id, name }) => {
    const data = await client.switches.pauseSwitch({ switch: id, reason: options.reason });
    return { data, text: `${name} is paused${data.inFlight ? `; pausing does not stop this: ${data.inFlight}` : ""}` };
  });
}

export async function unpause(session: Session<SelectionOptions>): Promise<void> {
  const { options } = session;
  const filter = narrowFilterOf(session, { offersAll: true });
  const client = await session.api();
  const switches = options.all
    ? await matchingSwitches(client, { ...filter, paused: true })
    : await selectedSwitches(client, filter);
  if (switches.length === 0) note("No switch is paused.");
  await forEachObject(options, switches, async ({ id, name, pause }) => ({
    data: await client.switches.unpauseSwitch({ switch: id }),
    text: `${name} ${pause ? "is no longer" : "was not"} paused`,
  }));
}
