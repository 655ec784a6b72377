import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chown, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");

export const onPath = (program) => process.env.PATH.split(delimiter).some((dir) => existsSync(join(dir, program)));

export function start([program, ...args], { input, ...options } = {}) {
  const child = spawn(program, args, { cwd: ROOT, ...options });
  child.stdin.end(input);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const ended = once(child, "close").then(([status]) => ({ status, ...output }));
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return ended;
  };
  return { child, output, ended, stop };
}

export const attempt = (command, options) => start(command, options).ended;

/** The standard output of a command that must succeed. */
export async function run(command, options) {
  const { status, stdout, stderr } = await attempt(command, options);
  if (status !== 0) throw new Error(`${command.join(" ")} ended with status ${status}:\n${stdout}${stderr}`);
  return stdout;
}

/** Someone who is not root, with an empty home, and with none of this checkout's tools on PATH. */
export async function newcomer() {
  const home = await mkdtemp(join(tmpdir(), "signalbox-deploy-"));
  const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  if (user.uid) await chown(home, user.uid, user.gid);
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(p?npm_|XDG_|SIGNALBOX_|MAMBA_|NODE_(ENV|PATH))/i.test(name),
  );
  const PATH = process.env.PATH.split(delimiter)
    .filter((dir) => !/\.tools|node_modules/.test(dir))
    .join(delimiter);
  return {
    home,
    /** For `run` and `start`. */
    options: { ...user, cwd: home, env: { ...Object.fromEntries(inherited), PATH, HOME: home } },
    remove: () => rm(home, { recursive: true, force: true }),
  };
}

/** Copies the checkout as it stands, without what git ignores. */
export async function copyCheckout(to, options) {
  const files = "git ls-files -z --cached --others --exclude-standard";
  await run(["sh", "-c", `${files} | tar --null --ignore-failed-read -T - -cf "$0.tar"`, to]);
  await run(["sh", "-c", 'mkdir "$0" && tar -xf "$0.tar" -C "$0" && rm -f "$0.tar"', to], options);
}
