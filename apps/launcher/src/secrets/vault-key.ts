// A new key for the built-in vault. The command only edits the key file, each time in one write. The replicas of
// credential-vault do the rest: they agree on the new key, and seal every secret again.
import { existsSync } from "node:fs";
import { chmod, chown, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { CliError } from "@signalbox/cli/kit/errors";
import { PROGRAM } from "@signalbox/cli/kit/invocation";
import type { Session } from "@signalbox/cli/kit/session";
import { count } from "@signalbox/cli/kit/text";
import { keyIdsOf, newKeyLine } from "@signalbox/credential-vault/keys";
import { shellWord } from "@signalbox/model";
import type { VaultKey } from "@signalbox/proto/api";
import { writeFileAtomically } from "@signalbox/servers";
import { type KeyFile, readKeyFile } from "../backup/keys.ts";
import { VAULT_KEY } from "../init/layout.ts";
import { SecretsFolder } from "../init/secrets-folder.ts";
import { applyPlan, type Plan } from "./plan.ts";

/** In the folder of `init`, where no service mounts the retired keys; and in a data folder. */
const LAYOUTS = [
  { name: VAULT_KEY, retired: "authority/retired-vault.key" },
  { name: "vault.key", retired: "retired-vault.key" },
];

type Found = KeyFile & (typeof LAYOUTS)[number] & { dir: string; ids: string[] };

async function findKeyFile(dir: string): Promise<Found> {
  const layout = LAYOUTS.find(({ name }) => existsSync(join(dir, name)));
  if (!layout)
    throw new CliError(`${dir} has no vault key; name the folder that init wrote, or the one with vault.key`);
  // A data folder's key may be a link to that of the secrets, and must stay one.
  const file = await readKeyFile(await realpath(join(dir, layout.name)));
  return { ...layout, ...file, dir, ids: keyIdsOf(file.text, file.path) };
}

/** The service may run as another user than this command. */
async function rewrite({ path, text }: KeyFile, changed: string): Promise<void> {
  if ((await readKeyFile(path)).text !== text) throw new CliError(`${path} has changed meanwhile; run this again`);
  const { uid, gid, mode } = await stat(path);
  await writeFileAtomically(path, changed);
  await chown(path, uid, gid);
  await chmod(path, mode);
}

function planAdd(file: Found): Plan {
  const line = newKeyLine();
  return {
    change: "add a new vault key, with which every secret is sealed again",
    files: [file.name],
    notes: [
      `Back up ${file.path} now: later backups of the database need the new key.`,
      `It takes over once every replica of credential-vault has it. Follow that with: ${PROGRAM} vault keys`,
    ],
    next: `${PROGRAM} secrets rotate vault-key ${shellWord(file.dir)} drop`,
    apply: () => rewrite(file, line + file.text),
  };
}

/** Why the keys after the first must stay, if they must. `inUse` is what the site says. */
export function whyKeysStay({ path, ids }: Pick<Found, "path" | "ids">, inUse: VaultKey[]): string | undefined {
  const writing = inUse.find((key) => key.writing)?.id;
  if (!writing) return "this site keeps its secrets in HashiCorp Vault, and uses no vault key";
  if (!ids.includes(writing)) return `this site writes with key ${writing}, which ${path} lacks; is it another site's?`;
  if (writing !== ids[0])
    return (
      `the vault still writes with key ${writing}. The first key, ${ids[0]}, takes over about 10 seconds after every ` +
      "replica of credential-vault has it; if it does not, their logs say why"
    );
  const left = inUse.reduce((sum, key) => sum + (key.writing ? 0 : key.secrets), 0);
  return left > 0
    ? `the old keys are still needed for ${count(left, "secret")}; try again when \`${PROGRAM} vault keys\` lists one key`
    : undefined;
}

function planDrop(file: Found): Plan {
  const [newest, ...older] = file.text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
  const folder = new SecretsFolder(file.dir);
  const retired = folder.pathOf(file.retired);
  return {
    change: "drop the old vault keys, which no secret needs",
    files: older.length > 0 ? [file.retired, file.name] : [],
    concerns: [file.name],
    facts: { key: file.ids[0], dropped: file.ids.slice(1) },
    notes: [`Earlier backups still need the old keys, which are in ${retired}. Delete that with the last such backup.`],
    async apply() {
      if (older.length === 0) return;
      const kept = (await folder.read(file.retired)) ?? "";
      const date = new Date().toISOString();
      const entries = older.map((line, at) =>
        kept.includes(line) ? "" : `# ${file.ids[at + 1]}, dropped ${date}\n${line}\n`,
      );
      await folder.write(file.retired, entries.join("") + kept);
      await rewrite(file, `${newest}\n`);
    },
  };
}

export async function rotateVaultKey({
  args: [dir = "", step],
  options,
  api,
}: Session<{ dryRun?: boolean }>): Promise<void> {
  const file = await findKeyFile(dir);
  if (step !== "drop") return applyPlan(dir, planAdd(file), options);
  const refusal = whyKeysStay(file, (await (await api()).vault.listVaultKeys({})).keys);
  if (refusal) throw new CliError(`nothing was dropped: ${refusal}`);
  await applyPlan(dir, planDrop(file), options);
}
