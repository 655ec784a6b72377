// A real Kea with the configuration of docs/dhcp.md, moved into a folder and a network of the test's own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync, realpathSync } from "node:fs";
import { mkdir, mkdtemp, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { controlAt } from "../../apps/dhcp-adapter/src/kea/control.ts";

const manual = await readFile(join(import.meta.dirname, "../../docs/dhcp.md"), "utf8");
const CONFIG = /```jsonc\n(.*?)```/s.exec(manual)[1];
const [, FIRST_CLASS, CLASS_FILE] = /^echo '(.*)' >(\S+)$/m.exec(manual);
const [, SOCKET] = /--socket (\S+)/.exec(manual);
/** The site is told these addresses, so they are loopback's. */
export const KEA_ADDRESS = "127.77.0.1/16";

/** A file of Kea's, which is either installed or unpacked beside the script that runs it. */
function keaFile(pattern: string) {
  const program = realpathSync(execFileSync("sh", ["-c", "command -v kea-dhcp4"], { encoding: "utf8" }).trim());
  const unpacked = join(dirname(program), "root");
  return globSync(join(existsSync(unpacked) ? unpacked : "/", pattern))[0];
}

/** It runs until the end of the test. */
export async function startKea(parent: string, enter: string[], edit = (config: string) => config) {
  const dir = await mkdtemp(join(parent, "kea-"));
  const moved = (text: string) =>
    text
      .replace(/\/usr\/lib\/\S+\.so/, () => keaFile("usr/lib/*/kea/hooks/libdhcp_lease_cmds.so"))
      .replace(/(?<=^|")\/(etc|run|var\/lib|var\/log)\/kea\//g, `${dir}/`)
      .replaceAll("10.20.", "127.77.")
      .replace("eth1", "veth0");
  const [configFile, classFile, socket] = [join(dir, "kea-dhcp4.conf"), moved(CLASS_FILE), moved(SOCKET)];
  const configure = (change: typeof edit) => writeFile(configFile, moved(change(CONFIG)));
  await configure(edit);
  await mkdir(dirname(classFile));
  await writeFile(classFile, `${FIRST_CLASS}\n`);

  const control = controlAt(socket);
  const env = { KEA_PIDFILE_DIR: dir, KEA_LOCKFILE_DIR: dir, KEA_LFC_EXECUTABLE: keaFile("usr/sbin/kea-lfc") };
  let stop = async () => {};
  async function start() {
    const child = spawn("nsenter", [...enter, "kea-dhcp4", "-c", configFile], { env: { ...process.env, ...env } });
    let said = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text));
    const ended = once(child, "close");
    stop = async () => {
      child.kill();
      await ended;
    };
    await expect.poll(() => said.includes("DHCP4_STARTED") || child.exitCode !== null).toBe(true);
    expect(child.exitCode, said).toBeNull();
  }
  onTestFinished(() => stop());
  await start();
  return { dir, socket, classFile, configFile, configure, control, start, stop: () => stop() };
}
