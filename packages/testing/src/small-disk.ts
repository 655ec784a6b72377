// A real file system that can be filled. It is a tmpfs in the mount namespace of a process that only waits, and others
// reach it through that process's /proc/PID/root. So it needs no root, and it goes when the test's process does.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { rm, stat, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const MIB = 2 ** 20;
const run = promisify(execFile);
const isRoot = process.getuid?.() === 0;
const NAMESPACE = isRoot ? ["--mount"] : ["--map-root-user", "--mount"];

export interface SmallDisk extends AsyncDisposable {
  /** Takes all the space that is left. */
  fill(): Promise<void>;
  free(): Promise<void>;
}

/** False where the system has no mount namespaces, or withholds them. */
export function canMakeSmallDisk(): Promise<boolean> {
  return run("unshare", [...NAMESPACE, "mount", "-t", "tmpfs", "small", tmpdir()]).then(
    () => true,
    () => false,
  );
}

/** Moves a folder of a server that is stopped, and leaves a link in its place. Disposal destroys what is on the disk. */
export async function moveToSmallDisk(folder: string, sizeMib = 128): Promise<SmallDisk> {
  // Only a process's own user may follow its /proc/PID/root, and under root PostgreSQL runs as another.
  const { uid, gid } = await stat(folder);
  const asOwner = isRoot ? `setpriv --reuid=${uid} --regid=${gid} --clear-groups` : "";
  const script = `mount -t tmpfs -o size=${sizeMib}m small "$0" && exec ${asOwner} sh -c 'echo; read -r _'`;
  const holder = spawn("unshare", [...NAMESPACE, "sh", "-c", script, tmpdir()], { stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(holder, "exit");
  await Promise.race([once(holder.stdout, "data"), ended]);
  if (holder.exitCode !== null) throw new Error("cannot mount a small disk");

  const disk = join(`/proc/${holder.pid}/root`, tmpdir());
  const filler = join(disk, "filler");
  await run("mv", [folder, join(disk, "data")]);
  await symlink(join(disk, "data"), folder);

  function* zeros(): Generator<Buffer> {
    for (const block = Buffer.alloc(MIB); ; ) yield block;
  }
  return {
    fill: () =>
      writeFile(filler, zeros(), { flag: "a" }).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== "ENOSPC") throw error;
      }),
    free: () => rm(filler, { force: true }),
    async [Symbol.asyncDispose](): Promise<void> {
      holder.stdin.end();
      await ended;
    },
  };
}
