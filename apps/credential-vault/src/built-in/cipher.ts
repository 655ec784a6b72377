// AES-256-GCM. The path is authenticated with the secret, so a row copied to another path does not open.
import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createSecretKey,
  type KeyObject,
  randomBytes,
} from "node:crypto";
import type { Login } from "@signalbox/proto/internal";
import { fromNicoSecret, toNicoSecret, Unreadable } from "../backend.ts";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export interface Key {
  id: string;
  secret: KeyObject;
}

export function keyFrom(bytes: Buffer): Key {
  const id = createHmac("sha256", bytes).update("signalbox vault key id").digest("hex").slice(0, 16);
  return { id, secret: createSecretKey(bytes) };
}

export function seal(key: Key, path: string, login: Login): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key.secret, nonce).setAAD(Buffer.from(path));
  return Buffer.concat([
    nonce,
    cipher.update(JSON.stringify(toNicoSecret(login))),
    cipher.final(),
    cipher.getAuthTag(),
  ]);
}

export function unseal(key: Key, path: string, sealed: Buffer): Login | Unreadable {
  try {
    const nonce = sealed.subarray(0, NONCE_BYTES);
    const decipher = createDecipheriv("aes-256-gcm", key.secret, nonce, { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(path)).setAuthTag(sealed.subarray(-TAG_BYTES));
    const plain = Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    return fromNicoSecret(JSON.parse(plain.toString()));
  } catch {
    return new Unreadable("the secret is damaged, or was moved here from another path");
  }
}
