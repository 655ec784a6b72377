import { listExpectedSwitches } from "@signalbox/client";
import { parseMac } from "@signalbox/model";
import type { ExpectedSwitchStatus } from "@signalbox/proto/api";
import { forEachObject } from "../kit/each.ts";
import { CliError } from "../kit/errors.ts";
import { type Columns, printList } from "../kit/output.ts";
import { confirm } from "../kit/prompt.ts";
import type { Session } from "../kit/session.ts";
import { age, someOf } from "../kit/text.ts";

export function expectedStatus({
  switchId,
  problem,
  problemSince,
  needsOperator,
  attention,
}: ExpectedSwitchStatus): string {
  const trouble = `${problem} (for ${age(problemSince)})`;
  if (switchId) return problem ? `found; ${trouble}` : "found";
  if (!problem) return "not explored yet";
  if (needsOperator) return `needs an operator: ${trouble}`;
  return `${attention ? "missing, and still retrying" : "retrying"}: ${trouble}`;
}

const COLUMNS: Columns<ExpectedSwitchStatus> = {
  "BMC-MAC": ({ bmcMac }) => bmcMac,
  NAME: ({ name }) => name,
  SERIAL: ({ serialNumber }) => serialNumber,
  RACK: ({ rackId }) => rackId,
  "BMC-IP": ({ bmcIp }) => bmcIp,
  STATUS: expectedStatus,
};

export async function listExpected({ options, api }: Session<{ missing?: boolean; rack?: string }>): Promise<void> {
  const { json, missing, rack } = options;
  const rows = await Array.fromAsync(listExpectedSwitches(await api(), { onlyMissing: missing, rackId: rack }));
  printList(json, rows, COLUMNS, missing ? "No expected switch is missing." : "No switches are expected.");
}

export async function deleteExpected({ args, options, api }: Session): Promise<void> {
  const client = await api();
  const all = await Array.fromAsync(listExpectedSwitches(client));
  const indexes = (["bmcMac", "name", "serialNumber"] as const).map((key) => Map.groupBy(all, (row) => row[key]));
  const macs = args.map((word) => {
    const key = parseMac(word) ?? word;
    const found = indexes.map((index) => index.get(key) ?? index.get(word)).find(Boolean) ?? [];
    if (!found[0] || word === "") throw new CliError(`no expected switch has the BMC MAC, name or serial "${word}"`);
    if (found.length > 1) throw new CliError(`"${word}" could be ${someOf(found.map(({ bmcMac }) => bmcMac))}`);
    return found[0].bmcMac;
  });
  const names = [...new Set(macs)];
  await confirm(options, `remove ${someOf(names)} from the inventory`);
  await forEachObject(
    options,
    names.map((name) => ({ name })),
    async ({ name }) => {
      await client.forge.deleteExpectedSwitch({ bmcMacAddress: name });
      return { text: `${name} is no longer expected`, data: { bmcMac: name } };
    },
  );
}
