import { CliError } from "@signalbox/cli/kit/errors";
import { fileProblem } from "@signalbox/cli/kit/files";
import type { GlobalOptions } from "@signalbox/cli/kit/options";
import { print, printJson, printList } from "@signalbox/cli/kit/output";
import { readSecret } from "@signalbox/cli/kit/prompt";
import type { Session } from "@signalbox/cli/kit/session";
import { dataFolderOf } from "@signalbox/cli/kit/site-choice";
import { NoSiteError, readSite } from "@signalbox/client/site";
import { type Login, readLogins, removeLogin, replaceSessionKey, saveLogin } from "@signalbox/console/logins";
import { consoleLoginsIn } from "../supervisor/data-folder.ts";

interface FileOptions {
  file?: string;
}

async function loginsFile(options: GlobalOptions & FileOptions): Promise<string> {
  if (options.file) return options.file;
  const data = dataFolderOf(options);
  const site = await readSite(data).catch((error: unknown) => {
    if (!(error instanceof NoSiteError)) throw error;
  });
  return site?.console_logins ?? consoleLoginsIn(data);
}

export async function addLogin({
  args: [name = ""],
  options,
}: Session<FileOptions & { role: Login["role"]; passwordFile?: string }>): Promise<void> {
  const { role, passwordFile, json } = options;
  const file = await loginsFile(options);
  const password = await readSecret("password", passwordFile);
  const replaced = await saveLogin(file, name, role, password).catch(fileProblem(file));
  if (json) return printJson({ name, role, file, replaced });
  print(`${replaced ? "Replaced" : "Added"} the ${role} ${name} in ${file}`);
}

export async function remove({ args: [name = ""], options }: Session<FileOptions>): Promise<void> {
  const file = await loginsFile(options);
  if (!(await removeLogin(file, name).catch(fileProblem(file)))) throw new CliError(`${file} has no login "${name}"`);
  if (options.json) return printJson({ name, file });
  print(`Removed ${name} from ${file}`);
}

export async function list({ options }: Session<FileOptions>): Promise<void> {
  const file = await loginsFile(options);
  const people = (await readLogins(file).catch(fileProblem(file))).logins.map(({ name, role }) => ({ name, role }));
  printList(options.json, people, { NAME: ({ name }) => name, ROLE: ({ role }) => role }, `${file} has no login.`);
}

export async function replaceKey({ options }: Session<FileOptions>): Promise<void> {
  const file = await loginsFile(options);
  await replaceSessionKey(file).catch(fileProblem(file));
  if (options.json) return printJson({ file });
  print(`Replaced the session key in ${file}. Every session ends when the console has this file.`);
}
