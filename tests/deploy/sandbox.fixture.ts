// Runs a container's command without a container engine: with its own files, user, process ids and network address.
// This machine's programs stand in for those of the base images. The network leads nowhere but to the other sandboxes.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFile, mkdir, realpath, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { namespace } from "../dhcp/network.fixture.ts";
import { run, start } from "./shell.fixture.ts";

export const maySandbox = () =>
  process.getuid() === 0 && spawnSync("unshare", ["--net", "bwrap", "--bind", "/", "/", "true"]).status === 0;

export const BASE_PATH = "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/ssl"];

/** The mounts of a base image that has these programs, and the others that lie beside them. */
export async function baseImage(dir, programs) {
  const bin = join(dir, "bin");
  await mkdir(bin, { recursive: true });
  const mounts = SYSTEM.map((path) => ["--ro-bind-try", path, path]);
  for (const [program, neighbours] of Object.entries(programs)) {
    const folder = dirname(await realpath((await run(["sh", "-c", `command -v ${program}`])).trim()));
    if (!folder.startsWith("/usr/"))
      mounts.push(["--perms", "755", "--dir", dirname(folder)], ["--ro-bind", dirname(folder), dirname(folder)]);
    for (const name of [program, ...neighbours]) await symlink(join(folder, name), join(bin, name));
  }
  await writeFile(join(dir, "passwd"), "root:x:0:0::/root:/bin/sh\npostgres:x:999:999::/:/bin/sh\n");
  const files = [
    ["--ro-bind", bin, "/usr/local/bin"],
    ["--ro-bind", join(dir, "passwd"), "/etc/passwd"],
  ];
  return ["--perms", "755", "--dir", "/etc", ...mounts.flat(), ...files.flat()];
}

/** `root` is a folder. Without `host`, it shares this machine's network. The command is process 1, as in a container. */
export async function sandboxed({ root, mounts, command, env, user = "0:0", cwd = "/", readOnly, host, input }) {
  const [uid, gid] = user.split(":");
  const running = start(
    [
      ...(host ? ["nsenter", ...host.enter] : []),
      ...["bwrap", "--unshare-pid", "--as-pid-1", "--die-with-parent", "--info-fd", "3", "--bind", root, "/"],
      ...[
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        "--chmod",
        "1777",
        "/dev/shm",
        ...mounts,
        ...(readOnly ? ["--remount-ro", "/"] : []),
      ],
      ...["--chdir", cwd, "--clearenv", ...Object.entries(env).flatMap((pair) => ["--setenv", ...pair])],
      ...["setpriv", `--reuid=${uid}`, `--regid=${gid}`, "--clear-groups", "--pdeathsig=KILL", ...command],
    ],
    { input, stdio: ["pipe", "pipe", "pipe", "pipe"] },
  );
  const [info] = await Promise.race([once(running.child.stdio[3], "data"), running.ended.then(() => [""])]);
  const pid = Number(/"child-pid": (\d+)/.exec(info)?.[1]);
  running.child.stdio[3].resume();
  const stop = (signal = "SIGTERM") => {
    if (running.child.exitCode === null && running.child.signalCode === null) process.kill(pid, signal);
    return running.ended;
  };
  return { ...running, stop };
}

/** A bridge in a nameless network namespace, and a hosts file for whatever joins it. */
export async function privateNetwork(dir, cleanUp) {
  const hub = await namespace(cleanUp);
  await hub.busybox("ip link add br0 type bridge");
  await hub.busybox("ip link set br0 up");
  const hosts = join(dir, "hosts");
  await writeFile(hosts, "127.0.0.1 localhost\n");
  let count = 0;
  return {
    hosts,
    async join(name) {
      const number = ++count;
      const host = await namespace(cleanUp);
      await host.busybox("ip link add type veth");
      await host.busybox(`ip link set veth1 name port${number}`);
      await host.busybox(`ip link set port${number} netns ${hub.pid}`);
      await hub.busybox(`ip link set port${number} master br0`);
      await hub.busybox(`ip link set port${number} up`);
      await host.busybox(`ip address add 192.0.2.${number}/24 dev veth0`);
      for (const link of ["lo", "veth0"]) await host.busybox(`ip link set ${link} up`);
      await appendFile(hosts, `192.0.2.${number} ${name}\n`);
      return { ...host, address: `192.0.2.${number}` };
    },
  };
}
