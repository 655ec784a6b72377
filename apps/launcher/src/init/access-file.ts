// The rules of access that `signalbox secrets` writes. `authority/` has a copy, because `init` makes a lost folder anew,
// and must not let in whoever was shut out.
import { ACCESS_FILE, type AccessRules, API_RULES, readAccessFile, rulesIn } from "@signalbox/service/settings";
import { stringify } from "smol-toml";
import { API_FOLDER } from "./layout.ts";
import type { SecretsFolder } from "./secrets-folder.ts";

export const RULES_FILE = `${API_FOLDER}/${ACCESS_FILE}`;
const COPY = `authority/${ACCESS_FILE}`;
const HEADING = "# Written by `signalbox secrets`, and laid over the site file. A running API follows it.\n";

export async function keepAccessFile(folder: SecretsFolder): Promise<void> {
  const copy = await folder.read(COPY);
  if (copy !== undefined) await folder.keep(RULES_FILE, copy);
}

export function readRules(folder: SecretsFolder): AccessRules {
  const layers = [API_FOLDER, "authority"].values().flatMap((at) => readAccessFile(folder.pathOf(at)));
  return rulesIn(API_RULES, layers.take(1).toArray());
}

export async function writeRules(folder: SecretsFolder, access: AccessRules): Promise<void> {
  for (const name of [COPY, RULES_FILE]) await folder.write(name, HEADING + stringify({ signalbox: { access } }));
}
