// The user's named sites. The file holds addresses and paths, and never a key or a password.
import { existsSync } from "node:fs";
import { mkdir, open, readFile, realpath, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CliError } from "./errors.ts";
import { decodeText, fileProblem } from "./files.ts";
import { PROGRAM } from "./invocation.ts";
import { userFolder } from "./user-folder.ts";

/** Each field of the file, with the option that it stands for. */
export const CONTEXT_FIELDS = {
  api: "api",
  data: "data",
  certs: "certs",
  ca_cert: "caCert",
  client_cert: "clientCert",
  client_key: "clientKey",
  server_name: "serverName",
  events_url: "eventsUrl",
} as const;

export type ContextField = keyof typeof CONTEXT_FIELDS;
/** It has either `api` or `data`. */
export type Context = { name: string } & Partial<Record<ContextField, string>>;

export interface Contexts {
  current?: string;
  contexts: Context[];
}

export function contextsFile({ SIGNALBOX_CONTEXTS_FILE, XDG_CONFIG_HOME } = process.env): string {
  return SIGNALBOX_CONTEXTS_FILE || join(userFolder(XDG_CONFIG_HOME, ".config"), "contexts.json");
}

/** A user may have no home folder, or be left with another's that it cannot enter, as under sudo or runuser. */
export function hasContextsFile(): boolean {
  try {
    return existsSync(contextsFile());
  } catch {
    return false;
  }
}

function isContext(value: Partial<Context> | null): boolean {
  const fields = Object.keys(CONTEXT_FIELDS) as ContextField[];
  if (typeof value?.name !== "string" || !value.api === !value.data) return false;
  return fields.every((field) => value[field] === undefined || typeof value[field] === "string");
}

function parseContexts(path: string, text: string): Contexts {
  const damaged = (cause: string): CliError => new CliError(`${path}: ${cause}; mend the file, or remove it`);
  let file: Partial<Contexts> | null;
  try {
    file = JSON.parse(text);
  } catch {
    throw damaged("not valid JSON");
  }
  if (!Array.isArray(file?.contexts)) throw damaged('there is no list "contexts"');
  const wrong = file.contexts.findIndex((each) => !isContext(each));
  if (wrong >= 0) throw damaged(`context ${wrong + 1} needs a name and either api or data, all as text`);
  if (new Set(file.contexts.map(({ name }) => name)).size < file.contexts.length)
    throw damaged("two contexts have one name");
  return file as Contexts;
}

export async function readContexts(): Promise<Contexts> {
  const path = contextsFile();
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOENT" || error.code === "ENOTDIR" ? undefined : fileProblem(path)(error),
  );
  const text = bytes && decodeText(path, bytes).trim();
  return text ? parseContexts(path, text) : { contexts: [] };
}

export function contextNamed({ contexts }: Contexts, name: string): Context {
  const found = contexts.find((each) => each.name === name);
  if (!found)
    throw new CliError(
      `there is no context ${JSON.stringify(name)}; \`${PROGRAM} context list\` shows those that exist`,
    );
  return found;
}

/** The new content is written to a lock file, which then takes the file's place. So two changes cannot undo each other. */
export async function changeContexts(change: (file: Contexts) => Promise<Contexts> | Contexts): Promise<void> {
  // A file that is a link, as into a repository of dotfiles, stays one.
  const path = await realpath(contextsFile()).catch(() => contextsFile());
  const lock = `${path}.lock`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 }).catch(fileProblem(dirname(path)));
  await using handle = await open(lock, "wx", 0o600).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EEXIST") return fileProblem(path)(error);
    throw new CliError(`another command is changing the contexts; if none is running, remove ${lock}`);
  });
  try {
    await handle.writeFile(`${JSON.stringify(await change(await readContexts()), null, 2)}\n`);
    await handle.sync();
    await rename(lock, path);
  } catch (error) {
    await rm(lock, { force: true });
    throw error;
  }
}
