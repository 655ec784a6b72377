// The CLI's commands, run in the test's own process. Starting Node for each would cost more than the command does.
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { EXIT_FAILED } from "@signalbox/cli/kit/errors";
import { note } from "@signalbox/cli/kit/output";
import { buildProgram } from "@signalbox/launcher";
import type { CliResult } from "@signalbox/testing/site";

interface Surroundings {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Without this, standard input stays open and silent, so a command that waited on it would hang. */
  input?: string;
}

/** A developer's own variables must not send a test to another site. */
export function environment(more: NodeJS.ProcessEnv = {}) {
  const kept = Object.entries(process.env).filter(([name]) => !name.startsWith("SIGNALBOX_"));
  return { ...Object.fromEntries(kept), SIGNALBOX_CONTEXTS_FILE: process.env.SIGNALBOX_CONTEXTS_FILE, ...more };
}

function replaceInProcess(values: object): Disposable {
  const originals = Object.keys(values).map((name) => [name, Object.getOwnPropertyDescriptor(process, name)]);
  for (const [name, value] of Object.entries(values)) Object.defineProperty(process, name, { value });
  return { [Symbol.dispose]: () => Object.defineProperties(process, Object.fromEntries(originals)) };
}

function throwOnExit(command) {
  for (const each of command.commands) throwOnExit(each);
  return command.exitOverride();
}

async function statusOf(args: string[]): Promise<number> {
  try {
    await throwOnExit(buildProgram()).parseAsync(args, { from: "user" });
    return Number(process.exitCode ?? 0);
  } catch (error) {
    // Commander has already printed its own complaint.
    if (error.name === "CommanderError") return error.exitCode;
    note(`error: ${error.message}`);
    return EXIT_FAILED;
  } finally {
    process.exitCode = undefined;
  }
}

async function runAlone(args: string[], { cwd = ".", env, input }: Surroundings): Promise<CliResult> {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  if (input !== undefined) stdin.end(input);
  const printed = { stdout: text(stdout), stderr: text(stderr) };
  const home = process.cwd();
  using _ = replaceInProcess({ stdin, stdout, stderr, env: environment(env) });
  process.chdir(cwd);
  const status = await statusOf(args).finally(() => process.chdir(home));
  for (const stream of [stdout, stderr]) stream.end();
  return { status, stdout: await printed.stdout, stderr: await printed.stderr };
}

let previous: Promise<unknown> = Promise.resolve();

/** A process has only one exit code and one standard output, so commands take turns. */
export function runCommand(args: string[], surroundings: Surroundings = {}): Promise<CliResult> {
  const result = previous.then(() => runAlone(args, surroundings));
  previous = result.catch(() => {});
  return result;
}
