// Replicas recognise a refused login by an HMAC of it. The key is in the vault, so the database is no help in guessing.
import { createHmac, randomBytes, randomUUID } from "node:crypto";
import type { Vault } from "@signalbox/bus";
import type { Login } from "@signalbox/proto/internal";

const KEY_PATH = "signalbox/gateway/login-key";

async function sharedKey(vault: Vault): Promise<string> {
  const stored = await vault.read(KEY_PATH);
  if (stored) return stored.password;
  // Seeding never overwrites, so replicas that start together end up with one key.
  const sourcePath = `${KEY_PATH}-${randomUUID()}`;
  await vault.write(sourcePath, { username: "hmac", password: randomBytes(32).toString("base64") });
  await vault.seed({ path: KEY_PATH, sourcePath });
  await vault.delete(sourcePath);
  const seeded = await vault.read(KEY_PATH);
  if (!seeded) throw new Error(`the vault did not keep ${KEY_PATH}`);
  return seeded.password;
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
