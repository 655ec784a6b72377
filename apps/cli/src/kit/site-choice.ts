// Which of the ways to name a site counts. Where two could each be what the operator means, neither does.
import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import {
  CONTEXT_FIELDS,
  type Context,
  type ContextField,
  contextNamed,
  hasContextsFile,
  readContexts,
} from "./contexts.ts";
import { CliError } from "./errors.ts";
import { type GlobalOptions, optionsOf } from "./options.ts";

const CLIENT_IDENTITY = ["certs", "caCert", "clientCert", "clientKey"];

/** A folder whose site is stopped counts too, or a command that is meant for it would go elsewhere. */
function isOtherSite(folder: string, { data }: Context): boolean {
  if (!["kind", "site.json"].some((name) => existsSync(join(folder, name)))) return false;
  return !data || !existsSync(data) || realpathSync(data) !== realpathSync(folder);
}

async function chosenContext(
  command: Command,
  options: GlobalOptions & { eventsUrl?: string },
): Promise<Context | undefined> {
  const from = (source: string, name: "context" | "api" | "data"): boolean =>
    command.getOptionValueSourceWithGlobals(name) === source && (source === "cli" || Boolean(options[name]));
  for (const source of ["cli", "env"]) {
    const written = (name: string): string => (source === "cli" ? `--${name}` : `SIGNALBOX_${name.toUpperCase()}`);
    const other = (["api", "data"] as const).find((name) => from(source, name));
    if (from(source, "context")) {
      if (other) throw new CliError(`${written("context")} and ${written(other)} each name a site; give only one`);
      return contextNamed(await readContexts(), options.context as string);
    }
    if (other) return undefined;
  }
  if (options.eventsUrl || !hasContextsFile()) return undefined;

  const file = await readContexts();
  if (!file.current) return undefined;
  const current = contextNamed(file, file.current);
  if (isOtherSite(options.data, current)) {
    throw new CliError(
      `the current context is ${current.name}, but ${resolve(options.data)} holds a site too; ` +
        `say which with --context ${current.name} or --data ${options.data}`,
    );
  }
  return current;
}

/** A context is used whole: no variable adds to it, since that may be left from another site. A typed option does. */
export async function siteOptionsOf<Options>(command: Command): Promise<GlobalOptions & Options> {
  const options = optionsOf<Options>(command);
  const context = await chosenContext(command, options);
  if (!context) return { ...options, context: undefined };

  const isTyped = (name: string): boolean => command.getOptionValueSourceWithGlobals(name) === "cli";
  const fields = Object.entries(CONTEXT_FIELDS).filter(([, name]) => !isTyped(name));
  const values = fields.map(([field, name]) => [
    name,
    isTyped("certs") && CLIENT_IDENTITY.includes(name) ? undefined : context[field as ContextField],
  ]);
  return { ...options, ...Object.fromEntries(values), data: context.data ?? options.data, context: context.name };
}

/** For a command that works on the site's folder, and so cannot go by its API. */
export function dataFolderOf({ context, api, data }: GlobalOptions): string {
  if (context && api)
    throw new CliError(`the context ${context} names an API, but this needs a site's folder; give --data`);
  return data;
}

/** The site as a question names it. */
export function siteName({ context, api, data }: Pick<GlobalOptions, "context" | "api" | "data">): string {
  if (context) return `the context ${context} (${api ?? data})`;
  return api ? `the site at ${api}` : `the site in ${resolve(data)}`;
}
