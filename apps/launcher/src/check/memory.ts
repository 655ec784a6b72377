// Refused logins from one run to the next, as lines of JSON in a file that the operator names.
import { hash } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { CliError } from "@signalbox/cli/kit/errors";
import { fileProblem } from "@signalbox/cli/kit/files";
import { type Attempt, accountOf, type Memory } from "./login-guard.ts";

/** With the six tries that the gateway gives a login, this stays below the ten that lock a BMC's account. */
const MOST_REFUSALS = 3;

/** A line without `mark` says that a login has worked, which ends the account's run of refusals. */
interface Line {
  account: string;
  mark?: string;
  at: string;
}

/** Sixteen bits tell a corrected password from the last one, and are too few to guess either from. */
const markOf = (attempt: Attempt): string => hash("sha256", accountOf(attempt) + attempt.login.password).slice(0, 4);

function readLines(path: string): Line[] {
  let text: string;
  try {
    // This shows that it can be written, before any login is sent.
    appendFileSync(path, "", { mode: 0o600 });
    text = readFileSync(path, "utf8");
  } catch (error) {
    return fileProblem(path)(error as NodeJS.ErrnoException);
  }
  try {
    const lines: Line[] = text.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
    if (lines.every(({ account, at }) => account && at)) return lines;
  } catch {
    // The parser's message would quote the file, which may be an inventory.
  }
  throw new CliError(`${path} is not a file that --remember wrote; name a new one`);
}

export function openMemory(path: string): Memory {
  const refusals = new Map<string, Line[]>();
  const take = (line: Line): unknown =>
    line.mark
      ? refusals.set(line.account, [...(refusals.get(line.account) ?? []), line])
      : refusals.delete(line.account);
  readLines(path).forEach(take);

  return {
    objection(attempt) {
      const earlier = refusals.get(accountOf(attempt)) ?? [];
      const same = earlier.find(({ mark }) => mark === markOf(attempt));
      const cure = `so it was not sent; once it is right on the tray, remove ${path}`;
      if (same) return `this login was refused at ${same.at}, ${cure}`;
      return earlier.length >= MOST_REFUSALS
        ? `${earlier.length} logins were refused before this one, ${cure}`
        : undefined;
    },
    note(attempt, outcome) {
      const account = accountOf(attempt);
      if (outcome === "unknown" || (outcome === "accepted" && !refusals.has(account))) return;
      const line = { account, mark: outcome === "refused" ? markOf(attempt) : undefined, at: new Date().toISOString() };
      take(line);
      appendFileSync(path, `${JSON.stringify(line)}\n`);
    },
  };
}
