import { generatePassword, type PasswordFamily, type PasswordVersion, versionPath } from "@signalbox/model";
import type { Vault } from "./vault-client.ts";

/**
 * The password that a version gives a device, as read from the vault, so it is safe to send (guarantee I). One that is
 * the switch's own is generated first, and callers that race get the same. Undefined if the vault lacks the site's.
 */
export async function ensureVersionPassword(
  vault: Pick<Vault, "read" | "create">,
  family: PasswordFamily,
  version: PasswordVersion,
  bmcMac: string,
): Promise<string | undefined> {
  const path = versionPath(family, version, bmcMac);
  if (version.perSwitch) await vault.create(path, { username: "", password: generatePassword() });
  return (await vault.read(path))?.password || undefined;
}
