import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { vaultClient } from "@signalbox/bus";
import { writeFileAtomically } from "@signalbox/servers";
import { startServers } from "@signalbox/testing";
import { onTestFinished } from "vitest";
import { rawClient } from "../vault.fixture.ts";

export const newKey = () => randomBytes(32).toString("base64");

export async function setUp(log?) {
  const servers = await startServers(log);
  onTestFinished(() => servers.stop());
  async function keyFile(name, ...lines) {
    const key_file = join(servers.dir, name);
    await writeFileAtomically(key_file, lines.join("\n"));
    return { key_file };
  }
  const query = async (text) => (await servers.db.$client.query(text)).rows;
  return {
    servers,
    vault: vaultClient(servers.bus),
    keyFile,
    query,
    keys: async () => (await rawClient(servers).listKeys({})).keys,
  };
}
