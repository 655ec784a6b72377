import { readInventory } from "@signalbox/inventory";
import { Expected, type Operation, type SwitchEntry } from "@signalbox/proto/api";
import { noteWarnings, readFile } from "../inventory/import.ts";
import { CliError } from "../kit/errors.ts";
import { fileName } from "../kit/files.ts";
import { note, print, printJson } from "../kit/output.ts";
import { confirm, readSecret } from "../kit/prompt.ts";
import { plannedFirst } from "../kit/repeating.ts";
import type { RequestOptions } from "../kit/requests.ts";
import type { Session } from "../kit/session.ts";
import { count } from "../kit/text.ts";
import { reportOperation } from "../kit/waiting.ts";
import { readManifest } from "../rack/work.ts";

interface ReplaceOptions extends RequestOptions {
  manifest?: string;
  tokenFile?: string;
  withoutManifest?: boolean;
  force?: boolean;
}

async function onlyEntry(path: string): Promise<SwitchEntry> {
  const { switches, racks, warnings } = await readInventory([path], readFile);
  const [entry] = switches;
  if (!entry || switches.length + racks.length > 1) {
    const found = `${count(switches.length, "switch")} and ${count(racks.length, "rack")}`;
    throw new CliError(`${fileName(path)}: it has ${found}, and must have only the new tray`);
  }
  noteWarnings([...warnings]);
  return entry;
}

export async function replace({ args: [name = "", path], options, api }: Session<ReplaceOptions>): Promise<void> {
  const { json, dryRun, manifest, tokenFile, withoutManifest = false, force = false } = options;
  const asked = {
    switch: name,
    entry: path === undefined ? undefined : await onlyEntry(path),
    manifest: manifest === undefined ? "" : await readManifest(manifest),
    accessToken: tokenFile === undefined ? "" : await readSecret("token", tokenFile),
    withoutManifest,
    force,
  };
  const client = await api();
  const planned = await plannedFirst(options, () => client.retirement.replaceSwitch({ ...asked, dryRun: true }));
  if (planned) {
    const steps = planned.plan.map((step, index) => `  ${index + 1}. ${step}`);
    const verb = planned.joined ? `would join the operation ${planned.operation?.id}, to` : "would";
    if (dryRun) return json ? printJson(planned) : print([`${planned.name}: ${verb}`, ...steps]);
    note(steps);
    const { oldBmcMac, newBmcMac, rackId } = planned;
    await confirm(options, `replace ${planned.name} (${oldBmcMac}) with ${newBmcMac}, in the rack ${rackId}`);
  }
  const expected = planned && Expected.create({ switches: [{ switchId: planned.oldBmcMac }] });
  const answer = await client.retirement.replaceSwitch({ ...asked, expected, dryRun: false });
  await reportOperation(client, options, { ...answer, operation: answer.operation as Operation });
}
