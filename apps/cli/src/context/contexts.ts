import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import {
  CONTEXT_FIELDS,
  type Context,
  type ContextField,
  changeContexts,
  contextNamed,
  readContexts,
} from "../kit/contexts.ts";
import { CliError } from "../kit/errors.ts";
import { PROGRAM } from "../kit/invocation.ts";
import { type GlobalOptions, optionsOf } from "../kit/options.ts";
import { note, print, printJson, printList } from "../kit/output.ts";
import { hasTlsOptions, parseApi, readTls } from "../kit/target.ts";

const NAME = /^\w[\w.@-]{0,63}$/;
const PATHS = ["data", "certs", "ca_cert", "client_cert", "client_key"];
const FIELDS = Object.entries(CONTEXT_FIELDS) as [ContextField, string][];

/** Only typed options are stored, since a variable may be left from another site. An empty one clears its field. */
function typedFields(command: Command): Partial<Context> {
  const options = command.optsWithGlobals();
  const typed = FIELDS.filter(([, name]) => command.getOptionValueSourceWithGlobals(name) === "cli");
  const stored = (field: string, text: string): string | undefined =>
    text === "" ? undefined : PATHS.includes(field) ? resolve(text) : text.trim();
  return Object.fromEntries(typed.map(([field, name]) => [field, stored(field, options[name])]));
}

async function checked(context: Context): Promise<Context> {
  if (!context.api === !context.data) throw new CliError("a context needs either --api or --data");
  const options = Object.fromEntries(FIELDS.map(([field, name]) => [name, context[field]])) as Partial<GlobalOptions>;
  if (context.api) parseApi(context.api, hasTlsOptions(options));
  if (context.data && !existsSync(context.data)) throw new CliError(`there is no folder ${context.data}`);
  if (context.events_url?.includes("@"))
    throw new CliError("--events-url takes no login; set SIGNALBOX_EVENTS_PASSWORD");
  await readTls(options);
  return context;
}

/** A variable wins over the current context, which is easy to forget. */
function noteOverrides(): void {
  for (const variable of ["SIGNALBOX_CONTEXT", "SIGNALBOX_API", "SIGNALBOX_DATA"])
    if (process.env[variable]) note(`warning: ${variable} is set, and wins over the current context`);
}

function report(command: Command, value: object, line: string): void {
  if (optionsOf(command).json) printJson(value);
  else print(line);
}

export async function add(command: Command): Promise<void> {
  const [name = ""] = command.args;
  const { use: isUsed = false } = command.opts();
  if (!NAME.test(name)) throw new CliError("a context's name has up to 64 letters, digits and . _ - @");
  const context = await checked({ name, ...typedFields(command) });
  await changeContexts((file) => {
    if (file.contexts.some((each) => each.name === name))
      throw new CliError(`the context ${name} exists; \`${PROGRAM} context set\` changes it`);
    return { ...file, current: isUsed ? name : file.current, contexts: [...file.contexts, context] };
  });
  const next = isUsed ? "It is now the current one." : `\`${PROGRAM} context use ${name}\` makes it the current one.`;
  report(command, context, `Added the context ${name}. ${next}`);
  if (isUsed) noteOverrides();
}

export async function set(command: Command): Promise<void> {
  const [name = ""] = command.args;
  const { use: isUsed = false } = command.opts();
  const typed = typedFields(command);
  if (Object.keys(typed).length === 0) throw new CliError("give the options to change, such as --api or --certs");
  let context: Context = { name };
  await changeContexts(async (file) => {
    const old = contextNamed(file, name);
    const withoutPlace = typed.api || typed.data ? { api: undefined, data: undefined } : {};
    // Single files would win over the new folder's.
    const withoutFiles = typed.certs ? { ca_cert: undefined, client_cert: undefined, client_key: undefined } : {};
    context = await checked({ ...old, ...withoutPlace, ...withoutFiles, ...typed });
    const contexts = file.contexts.map((each) => (each === old ? context : each));
    return { ...file, current: isUsed ? name : file.current, contexts };
  });
  report(command, context, `Changed the context ${name}.`);
  if (isUsed) noteOverrides();
}

export async function use(command: Command): Promise<void> {
  const [name = ""] = command.args;
  await changeContexts((file) => ({ ...file, current: contextNamed(file, name).name }));
  report(command, { current: name }, `The current context is ${name}.`);
  noteOverrides();
}

export async function unset(command: Command): Promise<void> {
  await changeContexts((file) => ({ ...file, current: undefined }));
  report(command, { current: null }, "There is no current context.");
}

export async function current(command: Command): Promise<void> {
  const file = await readContexts();
  if (!file.current) throw new CliError(`there is no current context; \`${PROGRAM} context use\` chooses one`);
  report(command, contextNamed(file, file.current), file.current);
  noteOverrides();
}

export async function list(command: Command): Promise<void> {
  const file = await readContexts();
  const rows = file.contexts.map((context) => ({ ...context, current: context.name === file.current }));
  printList(
    optionsOf(command).json,
    rows,
    {
      CURRENT: (row) => (row.current ? "*" : ""),
      NAME: ({ name }) => name,
      SITE: ({ api, data }) => api ?? data,
      CERTIFICATE: ({ client_cert, certs }) => client_cert ?? certs,
    },
    `There is no context. \`${PROGRAM} context add\` makes one.`,
  );
  if (file.current) noteOverrides();
}

export async function remove(command: Command): Promise<void> {
  const [name = ""] = command.args;
  await changeContexts((file) => {
    const gone = contextNamed(file, name);
    const contexts = file.contexts.filter((each) => each !== gone);
    return { ...file, current: file.current === name ? undefined : file.current, contexts };
  });
  report(command, { name }, `Deleted the context ${name}.`);
}
