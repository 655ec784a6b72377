import type { Condition, HistoryEntry, SwitchIdentity } from "@signalbox/proto/api";
import { healthText } from "../health/describe.ts";
import { type Columns, details, print, printJson, table } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { duration, timeAndAge } from "../kit/text.ts";
import { observedLines } from "../versions/describe.ts";
import { conditions, explanationDetails, labelText } from "./describe.ts";

const CONDITION_COLUMNS: Columns<Condition> = {
  CONDITION: ({ type }) => type,
  STATUS: ({ status }) => status,
  REASON: ({ reason }) => reason,
  SINCE: ({ lastTransitionTime }) => timeAndAge(lastTransitionTime),
  MESSAGE: ({ message }) => message,
};

function identityText({ nvosSerialNumber, nvosProblem, doubts, override }: SwitchIdentity): string {
  const parts = [
    ...doubts.map(({ message }) => `in doubt: ${message}`),
    override && `overridden by ${override.by} until ${override.until?.toISOString()}: ${override.reason}`,
    nvosSerialNumber && `NVOS's serial number is on record as ${nvosSerialNumber}`,
    nvosProblem && `NVOS cannot be read: ${nvosProblem}`,
  ];
  return parts.filter(Boolean).join("; ");
}

export async function show({ args: [name = ""], options, api }: Session): Promise<void> {
  const { switch: found } = await (await api()).switches.getSwitch({ switch: name });
  if (options.json || !found) return printJson(found);
  const { pause, powerState, observedAt } = found;
  print(
    details({
      Name: found.name,
      Id: found.id,
      Description: found.description,
      Labels: labelText(found.labels),
      Rack: found.rackId,
      Slot: found.slotNumber,
      Tray: found.trayIndex,
      Primary: found.isPrimary ? "yes" : "",
      Serial: found.serialNumber,
      BMC: `${found.bmcMac} ${found.bmcIp}`.trim(),
      NVOS: `${found.nvosMac} ${found.nvosIp}`.trim(),
      Identity: found.identity && identityText(found.identity),
      Power: powerState && `${powerState}, read at ${timeAndAge(observedAt)}`,
      Health: healthText(found.health),
      State: found.state,
      Phase: found.phase,
      Usable: found.usable ? "yes" : "no",
      Conditions: conditions(found),
      Attention: found.attention,
      Paused: pause && `by ${pause.by} at ${timeAndAge(pause.at)}: ${pause.reason}`,
      Skipped: found.skippedSteps.map(({ step, reason }) => `${step} (${reason})`).join("; "),
      Findings: found.findings.map(({ message }) => message).join("; "),
      ...explanationDetails(found.explanation),
    }),
  );
  print(observedLines(found.versions));
  print(["", ...table(found.conditions, CONDITION_COLUMNS)]);
}

/** The cause of an Error, or the job that a state waited for. */
function stateDetail(stateJson: string): string {
  let detail = "";
  JSON.parse(stateJson, (key, value) => {
    if (key === "cause" || key === "error") detail = value;
    if (key === "job_id") detail = `job ${value}`;
    return value;
  });
  return detail;
}

export async function history({ args: [name = ""], options, api }: Session): Promise<void> {
  printHistory(options.json, (await (await api()).switches.getSwitchHistory({ switch: name })).entries);
}

export function printHistory(json: boolean, entries: HistoryEntry[]): void {
  if (json) {
    printJson(entries);
    return;
  }
  const rows = entries.map((entry, index) => ({ ...entry, leftAt: entries[index + 1]?.enteredAt }));
  print(
    table(rows, {
      TIME: ({ enteredAt }) => enteredAt?.toISOString(),
      STATE: ({ state }) => state,
      ...(entries.some(({ phase }) => phase) && { PHASE: ({ phase }: HistoryEntry) => phase }),
      LASTED: ({ enteredAt, leftAt }) => enteredAt && leftAt && duration(leftAt.getTime() - enteredAt.getTime()),
      DETAIL: ({ stateJson, note }) => [note, stateDetail(stateJson)].filter(Boolean).join(": "),
    }),
  );
}
