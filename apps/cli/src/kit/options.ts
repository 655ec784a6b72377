// Options that several commands share. This file is loaded by every command, so it imports next to nothing.
import { type Command, InvalidArgumentError, Option } from "commander";
import { parseDuration } from "./text.ts";

export interface GlobalOptions {
  data: string;
  json: boolean;
  yes: boolean;
  /** Once the site is chosen, this is the context that names it, if one does. */
  context?: string;
  api?: string;
  certs?: string;
  caCert?: string;
  clientCert?: string;
  clientKey?: string;
  serverName?: string;
  requester?: string;
  /** Only commands that start work have this option. */
  requestId?: string;
}

export function addGlobalOptions(program: Command): void {
  const add = (flags: string, description: string, variable: string, byDefault?: string): Command =>
    program.addOption(new Option(flags, description).env(variable).default(byDefault));
  add("--data <dir>", "the data folder of a site started by up or demo", "SIGNALBOX_DATA", ".signalbox");
  program.option("--json", "print JSON").option("-y, --yes", "go ahead without asking");
  program.addOption(
    new Option("--context <context>", "a site that `context add` named, in place of --data or --api")
      .env("SIGNALBOX_CONTEXT")
      .argParser(once),
  );
  add("--api <address>", "a site's API, as HOST:PORT, in place of --data", "SIGNALBOX_API");
  add("--certs <dir>", "a folder with ca.crt, tls.crt and tls.key, for the next three", "SIGNALBOX_CERTS");
  add("--ca-cert <file>", "the CA that signed the API's certificate", "SIGNALBOX_CA_CERT");
  add("--client-cert <file>", "your certificate, for mutual TLS", "SIGNALBOX_CLIENT_CERT");
  add("--client-key <file>", "its private key", "SIGNALBOX_CLIENT_KEY");
  add("--server-name <name>", "the name in the API's certificate, if not HOST", "SIGNALBOX_SERVER_NAME");
  add("--requester <name>", "who asks, if not your login name", "SIGNALBOX_REQUESTER");
}

/** A command's options together with the global ones. */
export function optionsOf<Options>(command: Command): GlobalOptions & Options {
  const options = command.optsWithGlobals();
  const isTyped = (name: string): boolean => command.getOptionValueSourceWithGlobals(name) === "cli";
  // A folder named on the command line must not lose to an address left in the environment.
  for (const remote of ["api", "eventsUrl"]) if (isTyped("data") && !isTyped(remote)) options[remote] = undefined;
  return { json: false, yes: false, ...options } as GlobalOptions & Options;
}

/** For an option that takes a comma-separated list, and may be repeated. */
export function list(text: string, earlier: string[] = []): string[] {
  const items = text.split(",").map((item) => item.trim());
  if (items.includes("")) throw new InvalidArgumentError("It has an empty item.");
  return [...earlier, ...items];
}

/** An unset shell variable, or a second value that replaces the first, must not change what is selected. */
export function oneValue(text: string, earlier?: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It is empty.");
  return once(text, earlier);
}

function once(text: string, earlier?: string): string {
  if (earlier !== undefined) throw new InvalidArgumentError("The option can be given only once.");
  return text;
}

/**
 * The parser keeps the last value of an option that neither gathers its values nor refuses a second. Wrappers rely on
 * that to override their own, so it is only warned of.
 */
export function warnOfRepeatedValues(command: Command): void {
  for (const option of command.options) {
    let first: string | undefined;
    command.on(`option:${option.name()}`, (text?: string) => {
      first ??= text;
      if (text !== first && !Array.isArray(command.getOptionValue(option.attributeName())))
        process.stderr.write(`warning: ${option.long} is given more than once, and only the last counts\n`);
    });
  }
  for (const subcommand of command.commands) warnOfRepeatedValues(subcommand);
}

export function milliseconds(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError("Write a duration such as 30s, 5m or 1h30m.");
  return ms;
}

function limit(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

export const limitOption = (): Option =>
  new Option("--limit <n>", "at most this many; 0 is all").argParser(limit).default(100);

export interface SelectionOptions {
  rack?: string;
  selector?: string[];
  state?: string[];
  phase?: string[];
  all?: boolean;
}

/** The arguments and options that choose switches. */
export function selecting(command: Command): Command {
  return command
    .argument("[switch...]", "an id or a unique prefix of one, a name, a serial number or a MAC")
    .option("--rack <rack>", "only switches in this rack", oneValue)
    .option("-l, --selector <labels>", "only those whose labels match: key=value, key!=value, key or !key", list)
    .option("--state <states>", "only those in these top-level states, such as ready,error", list);
}

export const OVERRIDE_HOLDS = [
  "--override-holds",
  "for an admin: even in a held rack, whatever that does to its jobs",
] as const;

export interface WaitingOptions {
  wait?: boolean;
  timeout?: number;
}

export const timeoutOption = (): Option =>
  new Option("--timeout <duration>", "stop waiting after this long, with status 2").argParser(milliseconds);

export function waiting(command: Command): Command {
  return command
    .option("-w, --wait", "wait for the result; the status is 0 only if all succeeded")
    .addOption(timeoutOption().implies({ wait: true }));
}

/** For a command that starts work. */
export function repeatable(command: Command): Command {
  return command.option("--request-id <id>", "run again with the same id, it starts nothing twice", oneValue);
}

export const replaceOption = (): Option => new Option("--replace", "take the place of a pause that is there already");

export const expectOption = (what: string): Option =>
  new Option("--expect <ids>", `only if ${what} is still one of these, as --json shows them`).argParser(list);
