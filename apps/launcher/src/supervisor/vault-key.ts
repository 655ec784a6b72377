// A site has one key file. It is the one in the secrets, or the one that the settings name, or the data folder's own.
// Once a site has run with secrets, the data folder's is a link to theirs, so the key is found with or without them.
import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { rename, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { keyIdsOf, newKeyLine } from "@signalbox/credential-vault/keys";
import { writeFileAtomically } from "@signalbox/servers";
import { type KeyFile, missingKeys, readKeyFile } from "../backup/keys.ts";
import type { DataFolder } from "./data-folder.ts";
import type { SiteFiles } from "./site-files.ts";

export const ownKeyFile = (dir: string): string => join(dir, "vault.key");

const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

/** Without its secrets, a site whose database they name would start again on a new and empty one. */
export function checkSecretsAreNotForgotten(data: string, { secrets, settings }: SiteFiles): void {
  if (secrets || settings.database_url || !isLink(ownKeyFile(data)) || existsSync(join(data, "postgres"))) return;
  throw new Error(
    `the site in ${data} ran with --secrets and has no database in that folder; give --secrets, or set database_url`,
  );
}

function hasKeysOf(holder: KeyFile, { path, text }: KeyFile): boolean {
  return missingKeys(holder, keyIdsOf(text, path)).length === 0;
}

/** Refuses secrets that lack a key which is kept outside the data folder. They may be another site's. */
export async function checkOneKey(data: string, { secrets }: SiteFiles): Promise<void> {
  if (!secrets) return;
  const theirs = await readKeyFile(secrets.keyFile);
  const own = ownKeyFile(data);
  const linked = isLink(own) && existsSync(own) ? realpathSync(own) : undefined;
  for (const path of [secrets.otherKeyFile, linked]) {
    if (!path || hasKeysOf(theirs, await readKeyFile(path))) continue;
    throw new Error(
      `this site's vault key is in ${path}, and ${theirs.path} holds another; ` +
        "if these secrets are meant for this site, add the lines of the first file to the end of the second",
    );
  }
}

/** The folder's key goes after theirs, so the vault opens what it sealed and then seals that again. Each step may be repeated. */
async function handOver(own: string, keyFile: string, report: (message: string) => void): Promise<void> {
  if (existsSync(own)) {
    if (realpathSync(own) === realpathSync(keyFile)) return;
    const [ours, theirs] = [await readKeyFile(own), await readKeyFile(keyFile)];
    if (!hasKeysOf(theirs, ours)) {
      await writeFileAtomically(realpathSync(keyFile), `${theirs.text.trimEnd()}\n${ours.text}`).catch(({ code }) => {
        throw new Error(`cannot write ${keyFile} (${code}); add the lines of ${own} to its end, and start again`);
      });
      report(`moved the vault key from ${own} to the end of ${keyFile}; back that file up again`);
    }
  }
  await rm(`${own}.new`, { force: true });
  await symlink(keyFile, `${own}.new`);
  await rename(`${own}.new`, own);
}

async function ownKey(dir: string): Promise<string> {
  const keyFile = ownKeyFile(dir);
  if (existsSync(keyFile)) return keyFile;
  if (isLink(keyFile))
    throw new Error(
      `this site's vault key was in ${readlinkSync(keyFile)}, which is gone; name its new place with --secrets`,
    );
  if (existsSync(join(dir, "postgres"))) {
    throw new Error(
      `${keyFile} is missing, and a new key would not open the passwords in this folder's database; ` +
        "restore it, or set signalbox.vault.key_file",
    );
  }
  await writeFileAtomically(keyFile, newKeyLine());
  return keyFile;
}

/** The path of the site's key file. The data folder's own is made on first use. */
export async function settleVaultKey(
  { path }: DataFolder,
  { secrets, settings }: SiteFiles,
  report: (message: string) => void,
): Promise<string> {
  if (!secrets) return settings.signalbox.vault.key_file ?? ownKey(path);
  await handOver(ownKeyFile(path), secrets.keyFile, report);
  return secrets.keyFile;
}
