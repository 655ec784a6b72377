// Reads of what the BMCs and the backend know.
import type { Client } from "@signalbox/client";
import type { ComponentResult, SwitchIdList } from "@signalbox/proto/forge";
import { EXIT_FAILED } from "../kit/errors.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { details, print, printJson, table } from "../kit/output.ts";
import { filterOf, selectedSwitches } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { age, enumWords } from "../kit/text.ts";
import { type Answered, askAbout } from "./components.ts";

type SwitchIdsRequest = { target: { $case: "switchIds"; value: SwitchIdList } };

async function read<Answer extends { result?: ComponentResult }>(
  session: Session<SelectionOptions>,
  call: (forge: Client["forge"], request: SwitchIdsRequest) => Promise<Answer[]>,
): Promise<Answered<Answer>[]> {
  const client = await session.api();
  const switches = await selectedSwitches(client, filterOf(session));
  return askAbout(switches, (value) => call(client.forge, { target: { $case: "switchIds", value } }));
}

export async function inventory(session: Session<SelectionOptions>): Promise<void> {
  const answers = await read(session, async (forge, request) => (await forge.getComponentInventory(request)).entries);
  const rows = answers.map(({ record: { id, name }, answer, error }) => ({ id, name, error, report: answer?.report }));
  if (rows.some(({ error }) => error)) process.exitCode = EXIT_FAILED;
  if (session.options.json) return printJson(rows);

  const blocks = rows.flatMap(({ name, report, error }) => {
    const tray = report?.chassis[0];
    const firmware = report?.service.flatMap(({ inventories }) => inventories) ?? [];
    const facts = details({
      Switch: name,
      Problem: error || report?.lastExplorationError,
      Manufacturer: tray?.manufacturer,
      Model: tray?.model,
      "Part number": tray?.partNumber,
      Serial: tray?.serialNumber,
      Power: report?.systems[0]?.powerState.toLowerCase(),
    });
    const versions = table(firmware, { FIRMWARE: ({ id }) => id, VERSION: ({ version }) => version });
    return ["", ...facts, ...(firmware.length > 0 ? versions.map((line) => `  ${line}`) : [])];
  });
  print(blocks.slice(1));
}

export async function firmwareStatus(session: Session<SelectionOptions>): Promise<void> {
  const answers = await read(session, async (forge, ids) => (await forge.getComponentFirmwareStatus(ids)).statuses);
  const rows = answers.map(({ record: { id, name }, answer, error }) => ({
    id,
    name,
    state: answer?.state ?? "FW_STATE_UNKNOWN",
    targetVersion: answer?.targetVersion ?? "",
    updatedAt: answer?.updatedAt,
    error,
  }));
  if (session.options.json) return printJson(rows);
  print(
    table(rows, {
      SWITCH: ({ name }) => name,
      STATE: ({ state }) => enumWords(state, "FW_STATE_").replace(" ", "-"),
      TARGET: ({ targetVersion }) => targetVersion,
      SINCE: ({ updatedAt }) => age(updatedAt),
      DETAIL: ({ error }) => error,
    }),
  );
}

export async function firmwareVersions(session: Session<SelectionOptions>): Promise<void> {
  const answers = await read(session, async (forge, ids) => (await forge.listComponentFirmwareVersions(ids)).devices);
  const rows = answers.map(({ record: { id, name }, answer, error }) => {
    return { id, name, versions: answer?.versions ?? [], error };
  });
  if (rows.some(({ error }) => error)) process.exitCode = EXIT_FAILED;
  if (session.options.json) return printJson(rows);
  print(table(rows, { SWITCH: ({ name }) => name, BUNDLES: ({ versions, error }) => error || versions.join(", ") }));
}
