// New passwords for one server, in two commands. `start` has the server take the new ones beside the old, and only then
// hands them out. `finish` looks who still uses the old ones, and ends them. Each step is recorded before it is taken.
import { CliError } from "@signalbox/cli/kit/errors";
import { count } from "@signalbox/cli/kit/text";
import { namedSubscriber } from "@signalbox/model";
import { NATS_SUBSCRIBER, newPassword } from "@signalbox/servers";
import type { PasswordStep } from "../init/layout.ts";
import { Passwords, type Rotation, type ServerName } from "../init/passwords.ts";
import { rotatingNats } from "./nats-passwords.ts";
import { rotatingPostgres } from "./postgres-passwords.ts";
import { askingOnce, commandLine, type Progress, proceed } from "./progress.ts";
import type { RotateOptions, RotatingServer } from "./rotating-server.ts";

interface Run {
  passwords: Passwords;
  server: RotatingServer;
  options: RotateOptions;
  agree(change: string): Promise<void>;
  commandFor(step: PasswordStep): string;
}

const SHARED_STAYS = `The login that subscribers share keeps its password. To replace that too, rotate with --only ${NATS_SUBSCRIBER}.`;
const SHARED_BREAKS =
  "the shared subscriber's user name changes with it, so a program that has that name built in will be refused";

/** A subscriber is named without its key. */
function labelOf(login: string): string {
  const named = namedSubscriber(login);
  return named ? `subscribers/${named.name}` : login;
}

/** Released programs have the shared subscriber's user name built in, so that login changes only when it is named. */
function chosen({ server, options }: Run): string[] {
  const labels = server.logins.map(labelOf);
  const unknown = options.only?.find((label) => !labels.includes(label));
  if (unknown) throw new CliError(`--only: ${unknown} is none of these logins: ${labels.join(", ")}`);
  return server.logins.filter((login) => options.only?.includes(labelOf(login)) ?? login !== NATS_SUBSCRIBER);
}

async function start(run: Run): Promise<Progress> {
  const { passwords, server, options, commandFor } = run;
  const begun = passwords.rotation;
  const logins = begun ? Object.keys(begun.passwords) : chosen(run);
  const common = { logins: logins.map(labelOf), next: commandFor("finish") };
  if (begun?.step === "retiring") throw new CliError(`the last rotation is not finished; run: ${commandFor("finish")}`);
  const left = begun && chosen(run).filter((login) => !logins.includes(login));
  if (left?.length && options.only)
    throw new CliError(`a rotation of other logins is under way (${common.logins.join(", ")}); finish that first`);
  await server.checkFolders(logins);
  const hasShared = logins.includes(NATS_SUBSCRIBER);
  const change = `give ${count(logins.length, "login")} to ${server.title} a new password`;
  const warning = hasShared ? `; ${SHARED_BREAKS}` : "";
  const kept = !options.only && !hasShared && server.logins.includes(NATS_SUBSCRIBER) ? [SHARED_STAYS] : [];
  if (options.dryRun)
    return {
      ...common,
      summary: `Would ${begun ? "go on to " : ""}${change}: ${common.logins.join(", ")}${warning}.`,
      notes: kept,
      next: undefined,
    };

  if (!begun) {
    await run.agree(change + warning);
    await passwords.record({
      step: "offered",
      passwords: Object.fromEntries(logins.map((one) => [one, newPassword()])),
    });
  }
  const waiting = await server.offer();
  if (waiting) return { ...common, ...waiting };
  await passwords.record({ ...(passwords.rotation as Rotation), step: "handedOut" });
  const { copy, notes = [] } = await server.handOut();
  if (left?.length)
    notes.push(`This rotation was begun without these, which keep their passwords: ${left.map(labelOf).join(", ")}`);
  const summary = `The new passwords to ${server.title} are in their folders. The old ones are not retired until you finish.`;
  return { ...common, summary, copy, notes: [...notes, ...kept] };
}

async function finish({ passwords, server, options, agree, commandFor }: Run): Promise<Progress> {
  const { rotation } = passwords;
  if (!rotation) return { summary: `No rotation of the passwords to ${server.title} is under way.` };
  if (rotation.step === "offered")
    throw new CliError(`the new passwords have not been handed out; first run: ${commandFor("start")}`);
  const logins = Object.keys(rotation.passwords).map(labelOf);
  const change = `have ${server.title} refuse the old ${logins.length === 1 ? "password" : "passwords"} of ${count(logins.length, "login")}, and end their sessions`;

  if (rotation.step === "handedOut") {
    // The start may have been cut short.
    if (!options.dryRun) await server.handOut();
    const sessions = options.force ? [] : await server.oldSessions();
    const notes = [
      "A service moves within seconds of getting its folder. One that does not has an old copy, takes its login from the environment, or has the cause in its log.",
      "To cut them off all the same, add --force.",
    ];
    if (sessions.length > 0)
      return { summary: "These still use an old password:", waitsFor: "oldSessions", logins, sessions, notes };
  }
  if (options.dryRun) return { summary: `Would ${change}.`, logins };
  if (rotation.step === "handedOut") {
    await agree(change);
    await passwords.record({ ...rotation, step: "retiring" });
  }
  const retired = await server.retire();
  if (!retired.waitsFor) await passwords.settle();
  return {
    summary: `${server.title} refuses the old passwords, and has no session that was opened with one.`,
    logins,
    ...retired,
  };
}

const OPENERS = { postgres: rotatingPostgres, nats: rotatingNats };

export function rotatePasswords(
  name: ServerName,
  dir: string,
  step: PasswordStep,
  options: RotateOptions,
): Promise<void> {
  if (step === "start" && options.force) throw new CliError("--force goes with finish");
  if (step === "finish" && options.only)
    throw new CliError("--only goes with start; finish ends the rotation that is under way");
  const agree = askingOnce(dir, options);
  const same = [
    ...(options.config ?? []).flatMap((file) => ["--config", file]),
    ...(options.admin ? ["--admin", options.admin] : []),
  ];
  const commandFor = (one: PasswordStep): string => commandLine("rotate", name, dir, one, ...same);
  return proceed(dir, options, async (folder) => {
    const passwords = await Passwords.read(folder, name);
    await using server = await OPENERS[name](passwords, options);
    return await { start, finish }[step]({ passwords, server, options, agree, commandFor });
  });
}
