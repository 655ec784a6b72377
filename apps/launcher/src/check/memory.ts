// Logins that have not worked, from one run to the next: a small file for each such account, in the user's state folder.
// A try is written down before it is sent, so a run that is killed, or that runs beside another, is counted too.
import { randomBytes, scryptSync } from "node:crypto";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { userFolder } from "@signalbox/cli/kit/user-folder";
import { errorMessage } from "@signalbox/model";
import type { Attempt, Memory, Withheld } from "./login-guard.ts";

/** With the six tries that the gateway gives a login, this stays below the ten that lock a BMC's account. */
const MOST_FAILURES = 3;
/** Counted from the last try. It is far longer than a tray's ten-minute lockout, since its counter may outlast that. */
const LAPSE_MS = 24 * 3_600_000;

const SENT = "sent";
const REFUSED = "refused";

function cannotRemember(error: unknown): Withheld {
  const cause = (error as NodeJS.ErrnoException).code ?? errorMessage(error);
  const why = `no login was sent, since a refusal could not be noted in the state folder (${cause})`;
  return { withheld: "notTried", why: `${why}; set XDG_STATE_HOME to a folder that can be written, and that lasts` };
}

function linesOf(file: string): string[][] {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return [];
  if (Date.now() - stats.mtimeMs < LAPSE_MS)
    return readFileSync(file, "utf8")
      .split("\n")
      .map((line) => line.split(" "));
  rmSync(file, { force: true });
  return [];
}

export function openMemory(environment = process.env): Memory {
  let folder: string;
  try {
    folder = join(userFolder(environment.XDG_STATE_HOME, ".local/state"), "logins");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Reading a file removes it if it has lapsed.
    for (const name of readdirSync(folder)) linesOf(join(folder, name));
  } catch (error) {
    return { objection: () => cannotRemember(error), begin: () => cannotRemember(error), end() {} };
  }

  // A refused password is often right for another tray, and a user name may be a password in the wrong column.
  const hashes = new Map<string, string>();
  function slowHash(text: string, salt: string): string {
    const key = JSON.stringify([text, salt]);
    const found = hashes.get(key) ?? scryptSync(text, salt, 8).toString("hex");
    hashes.set(key, found);
    return found;
  }
  const runSalt = randomBytes(16).toString("hex");
  const fileOf = ({ address, login }: Attempt): string =>
    join(folder, `${address}-${slowHash(login.username, "signalbox")}`);

  function objection(attempt: Attempt): Withheld | undefined {
    const file = fileOf(attempt);
    const lines = linesOf(file);
    const cure = `so it is held back for a day; if the tray has been put right, remove ${file}`;
    const isSame = ([word, tray, salt = "", hash]: string[]): boolean =>
      word === REFUSED && tray === attempt.tray && hash === slowHash(attempt.login.password, salt);
    if (lines.some(isSame)) return { withheld: "refusedBefore", why: `this login was refused before, ${cure}` };
    if (lines.filter(([word]) => word === SENT).length < MOST_FAILURES) return undefined;
    return { withheld: "notTried", why: `${MOST_FAILURES} logins have failed before this one, ${cure}` };
  }

  function begin(attempt: Attempt): Withheld | undefined {
    const found = objection(attempt);
    if (!found) appendFileSync(fileOf(attempt), `${SENT}\n`, { mode: 0o600 });
    return found;
  }

  const orWithhold =
    (step: typeof begin): typeof begin =>
    (attempt) => {
      try {
        return step(attempt);
      } catch (error) {
        return cannotRemember(error);
      }
    };

  return {
    objection: orWithhold(objection),
    begin: orWithhold(begin),
    end(attempt, outcome) {
      const file = fileOf(attempt);
      try {
        if (outcome === "accepted") rmSync(file, { force: true });
        if (outcome !== "refused") return;
        const line = [REFUSED, attempt.tray, runSalt, slowHash(attempt.login.password, runSalt)];
        appendFileSync(file, `${line.join(" ")}\n`, { mode: 0o600 });
      } catch {
        // The try has been counted, which is what keeps the account from locking.
      }
    },
  };
}
