// Two nameless network namespaces, joined by a veth pair that is made inside them. Each ends with the process that holds
// it, and that one ends when its input closes. So nothing here can reach an interface of the machine, or outlive the test.
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

const works = (program: string, ...args: string[]) => spawnSync(program, args, { stdio: "ignore" }).status === 0;

/** Why this machine cannot have the network; undefined when it can. */
export function whyNoNetwork(server = "dnsmasq") {
  if (!works(server, "-v")) return `${server} is not on PATH`;
  if (!works("busybox", "udhcpc", "--help")) return "busybox with udhcpc is not on PATH";
  if (!works("nsenter", "--version")) return "nsenter is not on PATH";
  const mayMakeOne = works("unshare", "--net", "busybox", "ip", "link", "add", "type", "veth");
  return mayMakeOne ? undefined : "this user may not make a network namespace with a veth pair";
}

export async function namespace(cleanUp: AsyncDisposableStack) {
  const holder = spawn("unshare", ["--net", "sh", "-c", "echo; exec cat"], { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(holder, "exit");
  cleanUp.defer(async () => {
    holder.stdin.end();
    await exited;
  });
  // Until it speaks, it may still be in the machine's own namespace.
  await once(holder.stdout, "data");
  const enter = [`--target=${holder.pid}`, "--net"];
  const busybox = (words: string, ...more: string[]) =>
    promisify(execFile)("nsenter", [...enter, "busybox", ...words.split(" "), ...more]);
  return { pid: holder.pid, enter, busybox };
}

export async function startNetwork(dir: string, serverAddress = "192.0.2.1/24") {
  await using cleanUp = new AsyncDisposableStack();
  const server = await namespace(cleanUp);
  const client = await namespace(cleanUp);
  await server.busybox("ip link add type veth");
  await server.busybox(`ip link set veth1 netns ${client.pid}`);
  await server.busybox(`ip address add ${serverAddress} dev veth0`);
  await server.busybox("ip link set veth0 up");
  // Kea does not listen on an interface that has no carrier when it loads its configuration.
  await client.busybox("ip link set veth1 up");

  const dnsmasq = join(dir, "dnsmasq-in-namespace");
  await writeFile(dnsmasq, `#!/bin/sh\nexec nsenter ${server.enter.join(" ")} dnsmasq "$@"\n`, { mode: 0o755 });
  const owned = cleanUp.move();
  return {
    /** A program that runs dnsmasq on the server's side. */
    dnsmasq,
    /** The options with which nsenter runs a program on the server's side. */
    enter: server.enter,
    options: ["--interface=veth0", "--bind-interfaces", "--no-ping", "--dhcp-range=192.0.2.10,192.0.2.99,10m"],
    /** Boots a device with this MAC. Returns the address that it was given, if it got one in so many seconds. */
    async boot(mac: string, tries: number, ...options: string[]) {
      // The link stays up, since Kea may be loading its configuration just now.
      await client.busybox(`ip link set veth1 address ${mac}`);
      const asking = client.busybox(
        `udhcpc -i veth1 -f -q -n -t ${tries} -T 1 -s /bin/true -x hostname:tray`,
        ...options,
      );
      const { stderr } = await asking.catch((error) => error);
      if (!/lease of|no lease/.test(stderr)) throw new Error(stderr);
      return /lease of (\S+) obtained/.exec(stderr)?.[1];
    },
    stop: () => owned.disposeAsync(),
  };
}
