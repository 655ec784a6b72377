import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { CliError } from "./errors.ts";
import { MIB, readText, STANDARD_INPUT } from "./files.ts";
import type { GlobalOptions } from "./options.ts";
import { note } from "./output.ts";
import { siteName } from "./site-choice.ts";
import { printable } from "./text.ts";

const EXIT_INTERRUPTED = 130;

const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** The end of input counts as an empty answer. */
async function readLine(question: string, hidden: boolean): Promise<string> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  using lines = createInterface({ input: process.stdin, output, terminal: true });
  lines.on("SIGINT", () => {
    process.stderr.write("\n");
    process.exit(EXIT_INTERRUPTED);
  });
  if (hidden) process.stderr.write(question);
  const answer = await lines.question(printable(question)).catch(() => undefined);
  if (hidden || answer === undefined) process.stderr.write("\n");
  return answer ?? "";
}

export async function ask(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await readLine(`${question} [y/N] `, false)).trim());
}

/** Returns only if the user agrees to `change`, a phrase such as "power off 2 switches". With `word`, by typing that. */
export async function confirm(options: GlobalOptions, change: string, word?: string): Promise<void> {
  const site = siteName(options);
  // The command line does not show a current context, so a script's log should.
  if (options.yes) return options.context ? note(`Using ${site}.`) : undefined;
  if (!hasTerminal())
    throw new CliError(`on ${site}, this would ${change}; there is no terminal to ask on, so add --yes`);
  const warning = `On ${site}, this will ${change}.`;
  const isAgreed = word
    ? (await readLine(`${warning} To go on, type ${word}: `, false)).trim() === word.trim()
    : await ask(`${warning} Go on?`);
  if (!isAgreed) throw new CliError("not confirmed, so nothing was done");
}

/**
 * Reads a secret from a file or a pipe, or has it typed twice without echo. It is never an argument, which `ps` would
 * show.
 */
export async function readSecret(what: string, path: string = STANDARD_INPUT): Promise<string> {
  const isTyped = path === STANDARD_INPUT && process.stdin.isTTY;
  const secret = isTyped
    ? await readLine(`Enter the ${what}: `, true)
    : (await readText(path, MIB)).replace(/\r?\n$/, "");
  if (secret === "") throw new CliError(`the ${what} is empty`);
  if (/\p{Cc}/u.test(secret)) throw new CliError(`the ${what} must be one line, without control characters`);
  if (isTyped && secret !== (await readLine("And again: ", true))) throw new CliError("the two entries differ");
  return secret;
}
