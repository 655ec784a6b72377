import { Expected, type Operation, Resolution } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import type { SelectionOptions, WaitingOptions } from "../kit/options.ts";
import { print, printJson } from "../kit/output.ts";
import { confirm } from "../kit/prompt.ts";
import { confirmAndRequest, type RequestOptions } from "../kit/requests.ts";
import type { Session } from "../kit/session.ts";
import { awaitOperations, progressLine } from "../kit/waiting.ts";

interface ResolveOptions extends WaitingOptions {
  happened?: boolean;
  again?: boolean;
  waive?: boolean;
  early?: boolean;
}

export function decommission(session: Session<SelectionOptions & RequestOptions>): Promise<void> {
  return confirmAndRequest(session, "erase, beyond recovery, all configuration and credentials of", (client, asked) =>
    client.switches.decommissionSwitches({ ...asked, overrideHolds: session.options.overrideHolds }),
  );
}

export async function resolve({ args: [name = ""], options, api }: Session<ResolveOptions>): Promise<void> {
  const { happened, again, waive, early = false, json, wait, timeout } = options;
  if ([happened, again, waive].filter(Boolean).length !== 1)
    throw new CliError("give one of --happened, --again and --waive");
  if (early && !waive) throw new CliError("--early needs --waive");
  const client = await api();
  const { switch: found, stepId } = await client.switches.getSwitch({ switch: name });
  const [resolution, change] = happened
    ? [Resolution.HAPPENED, "take the step as done, and go on wiping"]
    : again
      ? [Resolution.AGAIN, "send the reset or restart again to"]
      : [Resolution.WAIVE, "go on without the acknowledgement for"];
  await confirm(options, `${change} ${found?.name} (now in ${found?.state})`);

  const expected = Expected.create({ switches: [{ switchId: found?.id, stepId }] });
  const accepted = (await client.switches.resolveSwitch({ switch: found?.id ?? "", resolution, early, expected }))
    .operation as Operation;
  const [operation = accepted] = wait ? await awaitOperations(client, [accepted.id], timeout) : [];
  if (json) printJson(operation);
  else print(wait ? progressLine(operation) : `${found?.name}: resolved; its decommissioning ${operation.id} goes on`);
}
