// Replicas recognise a refused login by an HMAC of it. The key is in the vault, so the database is no help in guessing.
import { createHmac, randomBytes } from "node:crypto";
import type { Vault } from "@signalbox/bus";
import { GATEWAY_KEY_PATH } from "@signalbox/model";
import type { Login } from "@signalbox/proto/internal";

async function sharedKey(vault: Vault): Promise<string> {
  const stored = await vault.read(GATEWAY_KEY_PATH);
  if (stored) return stored.password;
  // Creating never overwrites, so replicas that start together end up with one key.
  await vault.create(GATEWAY_KEY_PATH, { username: "hmac", password: randomBytes(32).toString("base64") });
  const created = await vault.read(GATEWAY_KEY_PATH);
  if (!created) throw new Error(`the vault did not keep ${GATEWAY_KEY_PATH}`);
  return created.password;
}

export function loginIds(vault: Vault): (mac: string, login: Login) => Promise<string> {
  let key: Promise<string> | undefined;
  return async (mac, { username, password }) => {
    key ??= sharedKey(vault).catch((error: unknown) => {
      key = undefined;
      throw error;
    });
    return createHmac("sha256", await key)
      .update(JSON.stringify([mac, username, password]))
      .digest("base64");
  };
}
