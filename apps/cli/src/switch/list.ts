import { listExpectedSwitches } from "@signalbox/client";
import type { Switch, SwitchFilter } from "@signalbox/proto/api";
import type { SelectionOptions } from "../kit/options.ts";
import { type Columns, note, printList } from "../kit/output.ts";
import { filterOf, matchingSwitches } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { age, someOf } from "../kit/text.ts";
import { conditions, labelText, shortId } from "./describe.ts";

export interface ListOptions extends SelectionOptions {
  paused?: boolean;
  attention?: boolean;
  wide?: boolean;
}

const COLUMNS: Columns<Switch> = {
  NAME: ({ name }) => name,
  ID: ({ id }) => shortId(id),
  RACK: ({ rackId }) => rackId,
  STATE: ({ state }) => state,
  PHASE: ({ phase }) => phase,
  POWER: ({ powerState }) => powerState,
  SINCE: ({ explanation }) => age(explanation?.since),
  CONDITIONS: conditions,
  ATTENTION: ({ attention }) => attention,
};

const WIDE_COLUMNS: Columns<Switch> = {
  ...COLUMNS,
  ID: ({ id }) => id,
  SERIAL: ({ serialNumber }) => serialNumber,
  "BMC-MAC": ({ bmcMac }) => bmcMac,
  "BMC-IP": ({ bmcIp }) => bmcIp,
  "NVOS-IP": ({ nvosIp }) => nvosIp,
  LABELS: ({ labels }) => labelText(labels),
};

export function listFilter(session: Session<ListOptions>): SwitchFilter {
  const { paused, attention = false } = session.options;
  return { ...filterOf(session), paused, needsAttention: attention };
}

export async function list(session: Session<ListOptions>): Promise<void> {
  const { json, wide } = session.options;
  const client = await session.api();
  const filter = listFilter(session);
  const switches = await matchingSwitches(client, filter);
  printList(json, switches, wide ? WIDE_COLUMNS : COLUMNS, "No switch matches.");
  if (!filter.needsAttention || filter.switches.length > 0) return;
  const expected = await Array.fromAsync(listExpectedSwitches(client, { onlyMissing: true, rackId: filter.rackId }));
  const missing = expected.filter(({ attention }) => attention).map(({ name, bmcMac }) => name || bmcMac);
  if (missing.length > 0)
    note(`Also missing, and so in no list of switches: ${someOf(missing)}. See "expected list --missing".`);
}
