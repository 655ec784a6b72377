import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { busClient } from "@signalbox/bus";
import { VaultServiceService } from "@signalbox/proto/internal";
import { freePort, startWatchdog, watchChild } from "@signalbox/servers";
import { vi } from "vitest";
import { main } from "./index.ts";

export const hasHashiCorp = !spawnSync("sh", ["-c", "command -v vault"]).status;
if (!hasHashiCorp) console.warn("Skipping the tests of the HashiCorp backend: there is no vault on PATH.");

export const rawClient = ({ bus }) =>
  busClient(bus, VaultServiceService, { name: "credential-vault", timeoutMs: 30_000 });
export const login = (password) => ({ username: "admin", password });

export async function startVault(servers, vault = {}) {
  const { stop } = await servers.start("credential-vault", main, { signalbox: { vault } });
  return { stop, [Symbol.asyncDispose]: stop };
}

/** A real dev server, whose KV version 2 engine is mounted at `secret`. */
export async function startHashiCorp(dir) {
  const listen = `127.0.0.1:${await freePort()}`;
  const token = randomUUID();
  const args = [
    "server",
    "-dev",
    "-dev-no-store-token",
    `-dev-root-token-id=${token}`,
    `-dev-listen-address=${listen}`,
  ];
  const env = { PATH: process.env.PATH, HOME: dir };
  const watchdog = await startWatchdog(await mkdtemp(join(dir, "hashicorp-")));
  const child = await watchChild(spawn("vault", args, { stdio: "ignore", env }), "SIGKILL");
  watchdog.watch(child);
  const address = `http://${listen}`;

  async function api(method, path, body) {
    const response = await fetch(`${address}/v1/${path}`, {
      method,
      headers: { "X-Vault-Token": token },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok && response.status !== 404) throw new Error(`${path}: ${text}`);
    return { status: response.status, ...(text && JSON.parse(text)) };
  }
  async function fileWith(text) {
    const file = join(dir, randomUUID());
    await writeFile(file, `${text}\n`);
    return file;
  }

  await vi.waitUntil(async () => (await api("GET", "secret/config").catch(() => {}))?.status === 200, 60_000);
  const token_file = await fileWith(token);
  const settings = (hashicorp = {}) => ({
    backend: "hashicorp",
    hashicorp: { address, mount: "secret", token_file, ...hashicorp },
  });
  return { address, token, api, fileWith, settings, stop: () => child.stop().then(watchdog.close) };
}
