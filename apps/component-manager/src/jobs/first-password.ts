// The password for a tray that may be fresh from the factory (X42).
//
// The switch's own login stays as it is until the new one has worked, since the tray may not be fresh after all. The new
// one is in the vault before it is sent, where nothing overwrites it. So wherever this is cut short, the vault has both.
import type { Vault } from "@signalbox/bus";
import {
  firstPasswordPaths,
  generatedNvosPasswordPath,
  generatePassword,
  isSecretOf,
  isVouchedFor,
  NVOS_FACTORY_LOGIN,
  nvosLoginPath,
  OWN_SITE_NVOS_LOGIN_PATH,
  type PasswordVersion,
  type RotationRecord,
  stagedOf,
  versionPath,
} from "@signalbox/model";
import type { Login } from "@signalbox/proto/internal";
import { type Queryable, readRotations, readRotationTargets } from "@signalbox/store";

const { username } = NVOS_FACTORY_LOGIN;
const LENGTH = 20;

/**
 * Where the password to set is. Callers that race get the same one. Where each switch has its own, this one is
 * generated, and RotateOsPassword replaces it later in the bring-up.
 */
export async function chooseFirstPassword(
  vault: Vault,
  bmcMac: string,
  target: PasswordVersion | null,
  record?: RotationRecord,
): Promise<string> {
  // A switch that was removed in mid rotation and is discovered again may have that version, whatever the target is now.
  const staged = record && !isVouchedFor(record) && stagedOf(record);
  const stagedPath = staged && versionPath("nvos", staged, bmcMac);
  if (stagedPath && (await vault.read(stagedPath))) return stagedPath;
  const generated = generatedNvosPasswordPath(bmcMac);
  // An earlier try may have given it to the tray.
  if (await vault.read(generated)) return generated;
  const setAside = (login: Login): Promise<string> => vault.create(generated, login).then(() => generated);
  const generate = (): Promise<string> => setAside({ username, password: generatePassword(LENGTH) });
  if (target?.perSwitch) return generate();
  for (const path of firstPasswordPaths("nvos", target, bmcMac)) {
    const password = (await vault.read(path))?.password;
    // Unlike a version, what `credential set site-nvos` stored may be overwritten while the job runs.
    if (password) return path === OWN_SITE_NVOS_LOGIN_PATH ? setAside({ username: "", password }) : path;
  }
  const own = await vault.read(nvosLoginPath(bmcMac));
  if (own?.password && own.password !== NVOS_FACTORY_LOGIN.password) return nvosLoginPath(bmcMac);
  return generate();
}

/** Like the site's password itself, and unlike a generated one, a copy has no user name. */
export async function isCopyOfSite(vault: Vault, bmcMac: string, path: string): Promise<boolean> {
  return path === generatedNvosPasswordPath(bmcMac) && (await vault.read(path))?.username === "";
}

/** RMS can change the factory password of only the one account, whichever the inventory names. */
export async function readFirstLogin(vault: Vault, bmcMac: string, path: string): Promise<Login | undefined> {
  if (!isSecretOf(["generatedNvosPassword", "nvosLogin", "nvosVersion", "perSwitchNvosVersion"], path, bmcMac))
    throw new Error(`${path} is no NVOS password of ${bmcMac}`);
  const password = (await vault.read(path))?.password;
  return password ? { username, password } : undefined;
}

/** It may be repeated: a generated password that is gone from its path has been kept already. */
export async function keepFirstPassword(vault: Vault, bmcMac: string, path: string): Promise<void> {
  const login = await readFirstLogin(vault, bmcMac, path);
  if (login) await vault.write(nvosLoginPath(bmcMac), login);
  await vault.delete(generatedNvosPasswordPath(bmcMac));
}

/** Those that a switch may have been sent in place of its own, or besides it. `chosen` is its first password's path. */
export async function otherPasswords(
  db: Queryable,
  vault: Vault,
  bmcMac: string,
  chosen: string | undefined,
): Promise<string[]> {
  const [targets, rotations] = await Promise.all([readRotationTargets(db), readRotations(db, [bmcMac])]);
  const record = rotations.get(bmcMac)?.nvos;
  const staged = record && stagedOf(record);
  const paths = new Set([
    generatedNvosPasswordPath(bmcMac),
    ...firstPasswordPaths("nvos", targets.nvos, bmcMac),
    ...(staged ? [versionPath("nvos", staged, bmcMac)] : []),
    ...(chosen ? [chosen] : []),
  ]);
  return (await Promise.all([...paths].map((path) => vault.read(path)))).flatMap((login) => login?.password || []);
}
