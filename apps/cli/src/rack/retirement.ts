import { Expected, type Operation } from "@signalbox/proto/api";
import { print, printJson } from "../kit/output.ts";
import { confirm } from "../kit/prompt.ts";
import { plannedFirst } from "../kit/repeating.ts";
import type { RequestOptions } from "../kit/requests.ts";
import { switchesPhrase } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { count, naturalOrder } from "../kit/text.ts";
import { reportOperation } from "../kit/waiting.ts";

export async function decommission({ args: [rackId = ""], options, api }: Session<RequestOptions>): Promise<void> {
  const { json, dryRun, overrideHolds } = options;
  const client = await api();
  const planned = await plannedFirst(options, () =>
    client.retirement.decommissionRack({ rackId, overrideHolds, dryRun: true }),
  );
  if (planned) {
    const names = planned.switches.map(({ name }) => name).sort(naturalOrder());
    const change = `erase, beyond recovery, all configuration and credentials of the ${count(names.length, "switch")} of the rack ${rackId}: ${names.join(", ")}`;
    if (dryRun) return json ? printJson(planned) : print(`This would ${change}`);
    await confirm(options, change, rackId);
  }
  const expected = planned && Expected.create({ switches: planned.switches.map(({ id }) => ({ switchId: id })) });
  const answer = await client.retirement.decommissionRack({ rackId, overrideHolds, expected, dryRun: false });
  await reportOperation(client, options, { ...answer, operation: answer.operation as Operation });
}

export async function removeRack({
  args: [rackId = ""],
  options,
  api,
}: Session<{ withSwitches?: boolean }>): Promise<void> {
  const { retirement } = await api();
  const asked = { rackId, withSwitches: options.withSwitches ?? false };
  const { switchNames, deletionId } = await retirement.removeRack({ ...asked, dryRun: true });
  const others = switchNames.length > 0 ? `, with the records of ${switchesPhrase(switchNames)}` : "";
  await confirm(options, `remove the rack ${rackId} from the inventory${others}`);
  const answer = await retirement.removeRack({ ...asked, expected: Expected.create({ deletionId }), dryRun: false });
  if (options.json) printJson({ rackId, ...answer });
  else print(`${rackId} is deleted, and no longer expected${others}`);
}
