import { createHash, type X509Certificate } from "node:crypto";

/**
 * The start of the SHA-256 digest of its public key. A renewal keeps the key, so this names every certificate that one
 * leaked key can use. It only ever shuts a holder out, so nobody gains by forging one.
 */
export function keyIdOf({ publicKey }: X509Certificate): string {
  return createHash("sha256")
    .update(publicKey.export({ type: "spki", format: "der" }))
    .digest("hex")
    .slice(0, 16);
}
