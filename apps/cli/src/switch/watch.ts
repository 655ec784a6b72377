import { watchSwitches } from "@signalbox/client";
import type { Switch } from "@signalbox/proto/api";
import { print, printJsonLine } from "../kit/output.ts";
import { byRackAndName } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { conditions } from "./describe.ts";
import { type ListOptions, listFilter } from "./list.ts";

function status(record: Switch): string {
  const remarks = conditions(record);
  const state = remarks ? `${record.state} (${remarks})` : record.state;
  const power = !["", "on"].includes(record.powerState) && `power ${record.powerState}`;
  return [state, power, record.attention].filter(Boolean).join("  ");
}

export async function watch(session: Session<ListOptions>): Promise<void> {
  const shown = new Map<string, { name: string; text: string }>();
  const order = byRackAndName();
  for await (const { switches, removedIds } of watchSwitches(await session.api(), listFilter(session))) {
    if (session.options.json) {
      for (const record of switches) printJsonLine(record);
      for (const id of removedIds) printJsonLine({ id, removed: true });
      continue;
    }
    const time = new Date().toISOString();
    for (const record of switches.sort(order)) {
      const text = status(record);
      if (shown.get(record.id)?.text !== text) print(`${time}  ${record.name}  ${text}`);
      shown.set(record.id, { name: record.name, text });
    }
    for (const id of removedIds) {
      print(`${time}  ${shown.get(id)?.name ?? id}  is gone, or no longer matches`);
      shown.delete(id);
    }
  }
}
