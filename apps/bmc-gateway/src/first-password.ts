// A BMC in its factory state refuses everything until its password is changed. It is given the site's target (W04).
import { ensureVersionPassword, type Vault } from "@signalbox/bus";
import { firstPasswordPaths, isPublished, type PasswordVersion, versionPath } from "@signalbox/model";
import { BmcPasswordOutcome, type Tray } from "@signalbox/proto/internal";
import { BmcError } from "./failure.ts";
import { PasswordChangeRequired } from "./redfish/replies.ts";
import { setPassword } from "./set-password.ts";
import type { Work } from "./with-client.ts";

export interface Inspected {
  tray: Tray;
  /** Given if the BMC has the target's password. */
  firstPassword?: BmcPasswordOutcome;
}

export async function withFirstPassword(
  vault: Vault,
  mac: string,
  target: PasswordVersion,
  probe: <Result>(work: Work<Result>) => Promise<Result>,
  read: Work<Tray>,
): Promise<Inspected> {
  const paths = firstPasswordPaths("bmc", target, mac);

  const identify: Work<Inspected> = async (client, visit) => {
    const tray = await read(client, visit);
    const wanted = await vault.readFirst(isPublished("bmc", target) ? [versionPath("bmc", target, mac)] : paths);
    return { tray, firstPassword: wanted?.password === visit.password ? BmcPasswordOutcome.FOUND : undefined };
  };

  const found = await probe(async (client, visit) => {
    try {
      return await identify(client, visit);
    } catch (demand) {
      if (!(demand instanceof PasswordChangeRequired) || !demand.account) throw demand;
      if (target.perSwitch) await ensureVersionPassword(vault, "bmc", target, mac);
      const password = (await vault.readFirst(paths))?.password;
      if (!password) throw demand;
      await setPassword(vault, client, visit, { mac, account: demand.account, password }).catch((error: unknown) => {
        const isRejected = error instanceof BmcError && error.kind === "PASSWORD_REJECTED";
        throw isRejected ? new BmcError("PASSWORD_CHANGE_REQUIRED", error.message) : error;
      });
      return undefined;
    }
  });
  if (found) return found;
  const { tray, firstPassword } = await probe(identify);
  return { tray, firstPassword: firstPassword && BmcPasswordOutcome.CHANGED };
}
