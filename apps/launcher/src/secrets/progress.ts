// What the commands for passwords and subscribers share. Each goes as far as the servers let it, and says what it waits for.
import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { CliError, EXIT_UNFINISHED } from "@signalbox/cli/kit/errors";
import { PROGRAM } from "@signalbox/cli/kit/invocation";
import type { WaitingOptions } from "@signalbox/cli/kit/options";
import { note, print, printJson, table } from "@signalbox/cli/kit/output";
import { confirm } from "@signalbox/cli/kit/prompt";
import { shellWord } from "@signalbox/model";
import type { SecretsFolder } from "../init/secrets-folder.ts";
import { openSecrets, type PlanOptions } from "./plan.ts";

const POLL_MS = 1_000;

export interface ProgressOptions extends PlanOptions, WaitingOptions {
  config?: string[];
}

/** Connections that have the same user, program and address. */
export interface Sessions {
  user: string;
  program: string;
  address: string;
  count: number;
}

export interface Progress {
  /** One sentence: how things stand. */
  summary: string;
  /** What must happen before the command can go on. Without it, the command has done its work. */
  waitsFor?: "serverReload" | "secondReload" | "poolerLogins" | "oldSessions";
  logins?: string[];
  /** The folders whose copies are now out of date. */
  copy?: string[];
  /** Those that use an old password. */
  sessions?: Sessions[];
  notes?: string[];
  next?: string;
}

export const commandLine = (...words: string[]): string =>
  [PROGRAM, "secrets", ...words.map((word) => (word.startsWith("--") ? word : shellWord(word)))].join(" ");

/** Asks at most once, however often a command that waits comes by. */
export function askingOnce(dir: string, options: PlanOptions): (change: string) => Promise<void> {
  let agreed: Promise<void> | undefined;
  return (change) => (agreed ??= confirm({ ...options, data: dir, api: undefined, context: undefined }, change));
}

function printProgress({ summary, copy = [], sessions = [], notes = [] }: Progress): void {
  print(summary);
  if (sessions.length > 0)
    print(
      table(sessions, {
        USER: (one) => one.user,
        PROGRAM: (one) => one.program,
        FROM: (one) => one.address,
        SESSIONS: (one) => one.count,
      }),
    );
  if (copy.length > 0)
    note([
      "Where one of these folders was copied, such as into a Kubernetes Secret, copy it again:",
      `  ${copy.join(" ")}`,
    ]);
  note(notes);
}

/** Runs `attempt` with the folder locked, and with `--wait` again until it waits for nothing. */
export async function proceed(
  dir: string,
  options: ProgressOptions,
  attempt: (folder: SecretsFolder) => Promise<Progress>,
): Promise<void> {
  const { folder } = await openSecrets(dir);
  const { uid } = await stat(folder.pathOf("authority"));
  if (!options.dryRun && uid !== process.getuid?.())
    throw new CliError(
      `${dir} belongs to the user with id ${uid}, who could not read what you write; run this as that user`,
    );

  async function once(): Promise<Progress> {
    using _lock = options.dryRun ? undefined : await folder.lock();
    return await attempt(folder);
  }
  const giveUpAt = options.wait && !options.dryRun ? performance.now() + (options.timeout ?? Infinity) : 0;
  let progress = await once();
  let shown: Progress | undefined;
  while (progress.waitsFor && performance.now() < giveUpAt) {
    if (progress.waitsFor !== shown?.waitsFor) {
      if (options.json) note([progress.summary, ...(progress.notes ?? [])]);
      else printProgress(progress);
      note("Waiting.");
    }
    shown = progress;
    await sleep(POLL_MS);
    progress = await once();
  }

  if (progress.waitsFor) process.exitCode = EXIT_UNFINISHED;
  if (options.json) {
    const { summary, waitsFor, logins = [], copy = [], sessions = [], notes = [], next } = progress;
    const written = [...new Set(folder.written)];
    return printJson({
      summary,
      dryRun: Boolean(options.dryRun),
      waitsFor,
      logins,
      written,
      copy,
      sessions,
      notes,
      next,
    });
  }
  printProgress(progress);
  if (progress.waitsFor) note("Then run this command again, or add --wait.");
  else if (progress.next) note(`Next: ${progress.next}`);
}
