// A command that starts work has one request id, so that it can be run again without doing the work twice.
import { rpcFailure } from "@signalbox/client";
import { shellWord } from "@signalbox/model";
import type { Command } from "commander";
import { PROGRAM } from "./invocation.ts";

/** The command as it was typed, but for the order of its options. */
export function typedWords(command: Command): string[] {
  let root = command;
  while (root.parent) root = root.parent;
  const global = root.options.flatMap((option) => {
    const value: unknown = root.getOptionValue(option.attributeName());
    if (root.getOptionValueSource(option.attributeName()) !== "cli") return [];
    return typeof value === "string" ? [`${option.long}`, value] : `${option.long}`;
  });
  return [...global, ...root.args];
}

export function lineToRepeat(words: string[], requestId: string): string {
  const hasId = words.some((word) => /^--request-id(=|$)/.test(word));
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const line = hasId ? words : words.toSpliced(end, 0, "--request-id", requestId);
  return [PROGRAM, ...line.map((word) => (/^--?[\w-]*$/.test(word) ? word : shellWord(word)))].join(" ");
}

/**
 * For the dry run before a question. Undefined when the command's id has started work already: there is then nothing to
 * ask, since the request itself can only get its first answer.
 */
export function unlessRepeated<Plan>(dryRun: Promise<Plan>): Promise<Plan | undefined> {
  return dryRun.catch((error: unknown) => {
    if (rpcFailure(error)?.refusal?.code === "requestIdUsed") return undefined;
    throw error;
  });
}

/** The plan to print for `--dry-run`, or to ask about. Undefined when the command is to go straight ahead. */
export async function plannedFirst<Plan>(
  { dryRun, yes }: { dryRun?: boolean; yes: boolean },
  plan: () => Promise<Plan>,
): Promise<Plan | undefined> {
  if (dryRun) return plan();
  return yes ? undefined : unlessRepeated(plan());
}
