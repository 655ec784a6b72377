import { Expected } from "@signalbox/proto/api";
import { forEachObject } from "../kit/each.ts";
import { CliError } from "../kit/errors.ts";
import { print, printJson } from "../kit/output.ts";
import { confirm } from "../kit/prompt.ts";
import type { Session } from "../kit/session.ts";

interface TrustOptions {
  expect?: string[];
}

const seenDoubts = ({ expect }: TrustOptions): Expected | undefined => expect && Expected.create({ doubtIds: expect });

export async function trustBmc({ args, options, api }: Session<TrustOptions>): Promise<void> {
  const client = await api();
  const named = args.map((name) => ({ name }));
  await forEachObject(options, named, async ({ name }) => {
    const data = await client.switches.trustBmc({ switch: name, expected: seenDoubts(options) });
    const pin = data.droppedPin ? `its certificate ${data.droppedPin} is forgotten` : "it had no pinned certificate";
    return { data, text: `BMC ${data.bmcMac} will be explored again; ${pin}` };
  });
}

export async function trustNvos({ args, options, api }: Session<TrustOptions>): Promise<void> {
  const client = await api();
  const named = args.map((name) => ({ name }));
  await forEachObject(options, named, async ({ name }) => {
    const data = await client.switches.trustNvos({ switch: name, expected: seenDoubts(options) });
    const serial = data.droppedSerialNumber ? `${data.droppedSerialNumber} is forgotten` : "none was on record";
    return { data, text: `${name}: NVOS will be asked for its serial number again; ${serial}` };
  });
}

interface OverrideOptions {
  reason?: string;
  for?: number;
  lift?: boolean;
}

export async function overrideIdentity({ args: [name = ""], options, api }: Session<OverrideOptions>): Promise<void> {
  const { reason = "", for: ms, lift, json } = options;
  if (!reason && !lift) throw new CliError("give --reason, or --lift to end an override");
  const { switches } = await api();
  let expected: Expected | undefined;
  if (!lift) {
    const { switch: found } = await switches.explainSwitch({ switch: name });
    // The answer for a switch that has not appeared has no doubts to name.
    if (found) expected = Expected.create({ doubtIds: found.identity?.doubts.flatMap(({ id }) => id ?? []) });
    const doubts = found?.identity?.doubts.map(({ message }) => message).join(", and ");
    await confirm(
      options,
      `let resets and flashes reach whatever has the addresses of ${name}${doubts ? `, although ${doubts}` : ""}`,
    );
  }
  const seconds = ms === undefined ? undefined : Math.min(Math.ceil(ms / 1000), 2 ** 32 - 1);
  const answer = await switches.overrideIdentity({ switch: name, reason, seconds, lift, expected });
  if (json) return printJson(answer);
  const { override, doubts = [] } = answer.identity ?? {};
  if (!override) return print(`${name}: its identity is checked again`);
  const covered = doubts.map(({ message }) => `  despite: ${message}`);
  print([`${name}: its identity check is overridden until ${override.until?.toISOString()}`, ...covered]);
}
