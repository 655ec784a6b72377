// PostgreSQL refuses to run as root, so root runs it as another user. That user may be unable to reach the data or the
// program, as under root's home. It then keeps the one capability that lets it pass, and no folder's mode changes.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Command } from "./server.ts";

export interface User {
  uid: number;
  gid: number;
}

export const NOBODY: User = { uid: 65_534, gid: 65_534 };

export type Launcher = (program: string, args: string[]) => Command;

export async function runToEnd({ program, args, ...user }: Command, input?: string): Promise<void> {
  const running = promisify(execFile)(program, args, { ...user, cwd: "/" });
  // A program that has stopped reading reports the real cause.
  running.child.stdin?.on("error", () => {}).end(input);
  await running;
}

function keeping(capability: string, { uid, gid }: User): Launcher {
  const identity = [`--reuid=${uid}`, `--regid=${gid}`, "--clear-groups"];
  // Without this bit access(2) ignores the capability, and PostgreSQL cannot find its own program.
  const kept = ["--securebits=+no_setuid_fixup", `--inh-caps=+${capability}`, `--ambient-caps=+${capability}`];
  return (program, args) => ({ program: "setpriv", args: [...identity, ...kept, program, ...args] });
}

/** The least privileged way for `user` to run `program` and write to `folder`. */
export async function launcherFor(user: User, program: string, folder: string): Promise<Launcher> {
  const plain: Launcher = (name, args) => ({ program: name, args, ...user });
  // Containers commonly withhold the narrower capability.
  for (const launcher of [plain, keeping("dac_read_search", user), keeping("dac_override", user)]) {
    const probe = launcher("sh", ["-c", '"$1" --version && cd "$2"', "sh", program, folder]);
    if (
      await runToEnd(probe).then(
        () => true,
        () => false,
      )
    )
      return launcher;
  }
  throw new Error(
    `PostgreSQL cannot run as root, and user ${user.uid} cannot reach ${folder} or ${program}; ` +
      "run as a normal user, or keep both outside folders that only root may enter",
  );
}
