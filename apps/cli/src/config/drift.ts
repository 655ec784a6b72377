import { listDriftRepairs } from "@signalbox/client";
import type { DriftRepair, FieldChange } from "@signalbox/proto/api";
import { type Columns, printJson, printList } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";

const COLUMNS: Columns<DriftRepair & FieldChange> = {
  REPAIRED: ({ repairedAt }) => repairedAt?.toISOString().replace(/\.\d+/, ""),
  SWITCH: ({ switchName, bmcMac }) => switchName || bmcMac,
  RESOURCE: ({ kind, name }) => `${kind}/${name}`,
  FIELD: ({ path }) => path,
  FOUND: ({ beforeJson }) => beforeJson,
  RESTORED: ({ afterJson }) => afterJson,
};

export async function drift({
  args,
  options,
  api,
}: Session<{ rack?: string; since?: number; limit: number }>): Promise<void> {
  const since = options.since === undefined ? undefined : new Date(Math.max(0, Date.now() - options.since));
  const repairs: DriftRepair[] = [];
  for await (const one of listDriftRepairs(await api(), { switches: args, rackId: options.rack, since }))
    if (repairs.push(one) === options.limit) break;
  const rows = repairs.flatMap((one) => one.fields.map((field) => ({ ...one, ...field })));
  if (options.json) printJson(repairs);
  else printList(false, rows, COLUMNS, "no repair of drift is on record");
}
