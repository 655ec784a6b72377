// The password for a tray that may be fresh from the factory (X42).
//
// The switch's own login stays as it is until the new one has worked, since the tray may not be fresh after all. The new
// one is in the vault before it is sent, where nothing overwrites it. So wherever this is cut short, the vault has both.
import { randomInt } from "node:crypto";
import { siteNvosTarget, type Vault } from "@signalbox/bus";
import {
  generatedNvosPasswordPath,
  NVOS_FACTORY_LOGIN,
  nvosLoginPath,
  siteNvosPasswordPath,
  siteNvosVersion,
  whyWeakForNvos,
} from "@signalbox/model";
import type { Login } from "@signalbox/proto/internal";

const { username } = NVOS_FACTORY_LOGIN;
const LENGTH = 20;
/** No two look alike on a console, and the marks are among those that NICo uses. */
const CHARACTERS = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789%@_";

export function generatePassword(): string {
  const password = Array.from({ length: LENGTH }, () => CHARACTERS[randomInt(CHARACTERS.length)]).join("");
  return whyWeakForNvos(password) ? generatePassword() : password;
}

/** Where the password to set is. Callers that race get the same one. */
export async function chooseFirstPassword(vault: Vault, bmcMac: string): Promise<string> {
  const generated = generatedNvosPasswordPath(bmcMac);
  // An earlier try may have given it to the tray.
  if (await vault.read(generated)) return generated;
  const target = await siteNvosTarget(vault);
  if (target !== undefined) return siteNvosPasswordPath(target);
  const own = await vault.read(nvosLoginPath(bmcMac));
  if (own?.password && own.password !== NVOS_FACTORY_LOGIN.password) return nvosLoginPath(bmcMac);
  await vault.create(generated, { username, password: generatePassword() });
  return generated;
}

/** RMS can change the factory password of only the one account, whichever the inventory names. */
export async function readFirstLogin(vault: Vault, bmcMac: string, path: string): Promise<Login | undefined> {
  const isOwn = path === generatedNvosPasswordPath(bmcMac) || path === nvosLoginPath(bmcMac);
  if (!isOwn && siteNvosVersion(path) === undefined) throw new Error(`${path} is no NVOS password of ${bmcMac}`);
  const password = (await vault.read(path))?.password;
  return password ? { username, password } : undefined;
}

/** It may be repeated: a generated password that is gone from its path has been kept already. */
export async function keepFirstPassword(vault: Vault, bmcMac: string, path: string): Promise<void> {
  const login = await readFirstLogin(vault, bmcMac, path);
  if (login) await vault.write(nvosLoginPath(bmcMac), login);
  await vault.delete(generatedNvosPasswordPath(bmcMac));
}

/** Those that a switch may have been sent in place of its own. */
export async function otherPasswords(vault: Vault, bmcMac: string): Promise<string[]> {
  const target = await siteNvosTarget(vault);
  const paths = [generatedNvosPasswordPath(bmcMac), ...(target === undefined ? [] : [siteNvosPasswordPath(target)])];
  return (await Promise.all(paths.map((path) => vault.read(path)))).flatMap((login) => login?.password || []);
}
