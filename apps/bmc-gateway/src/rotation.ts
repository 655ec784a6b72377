// Brings a BMC in service to one version of the password (W25 to W28). Each request begins by finding out which password
// the BMC has, so the same request is right after a crash at any point, and needs no ledger.
import { ensureVersionPassword, type Vault } from "@signalbox/bus";
import { foreignText, type PasswordVersion, versionPath } from "@signalbox/model";
import { type Bmc, BmcPasswordOutcome, type Tray } from "@signalbox/proto/internal";
import type { Database } from "@signalbox/store";
import type { Logger } from "pino";
import type { Deadline } from "./deadlines.ts";
import { BmcError } from "./failure.ts";
import type { Leases } from "./leases.ts";
import { findAccount, setLockoutPolicy } from "./redfish/account.ts";
import { setPassword } from "./set-password.ts";
import { isStillWanted } from "./wanted.ts";
import { isOwnTray, type WithClient, type Work } from "./with-client.ts";

const { CHANGED, RECOVERED, FOUND, UNCHANGED, UNKNOWN } = BmcPasswordOutcome;

interface Parts {
  db: Database;
  vault: Vault;
  withClient: WithClient;
  leases: Leases;
  log: Logger;
}

export interface Change {
  key: string;
  bmc: Bmc;
  version: PasswordVersion;
  verifyOnly: boolean;
}

/** Rejects when the trouble is ours, such as a vault that is down. The caller then asks again, and releases nothing (W28). */
export async function changePassword(
  { db, vault, withClient, leases, log }: Parts,
  { key, bmc, version, verifyOnly }: Change,
  deadline: Deadline,
): Promise<{ outcome: BmcPasswordOutcome; seen: Tray | BmcError }> {
  const { mac } = bmc;
  const path = versionPath("bmc", version, mac);
  const password = verifyOnly
    ? (await vault.read(path))?.password
    : await ensureVersionPassword(vault, "bmc", version, mac);
  let isSent = false;
  let hasPassword = false;

  const check: Work<Tray> = async (client, visit) => {
    const tray = await visit.inspect();
    hasPassword = isOwnTray(bmc, tray) && visit.password === password;
    // The password has changed whether or not the BMC takes the policy.
    if (hasPassword && !verifyOnly)
      await setLockoutPolicy(client).catch((error: unknown) => {
        if (!(error instanceof BmcError)) throw error;
        log.warn({ bmcMac: mac }, `cannot set a BMC's lockout policy: ${foreignText(error.message, client.secrets)}`);
      });
    return tray;
  };

  const change: Work<Tray> = async (client, visit) => {
    const tray = await check(client, visit);
    if (hasPassword || !isOwnTray(bmc, tray)) return tray;
    if (!password) throw new BmcError("NO_LOGIN", `the vault holds no password at ${path}`);
    const account = await findAccount(client);
    // A replica that was frozen may get here long after the switch has gone on to a newer version.
    if (!(await isStillWanted(db, { key, mac }))) throw new Error("the switch no longer waits for this password");
    isSent = true;
    await setPassword(vault, client, visit, { mac, account, password });
    return tray;
  };

  const visit = (work: Work<Tray>): Promise<Tray | BmcError> =>
    withClient(bmc, deadline, work, { guess: password }).catch((error: unknown) => {
      if (error instanceof BmcError && error.kind !== "NOT_ASKED") return error;
      throw error;
    });

  const first = await visit(verifyOnly ? check : change);
  const last = isSent && deadline.remainingMs() > 0 ? await visit(check) : first;
  if (hasPassword && !isSent) return { outcome: FOUND, seen: last };
  if (hasPassword) return { outcome: first instanceof BmcError ? RECOVERED : CHANGED, seen: last };

  const hasOld = !(last instanceof BmcError) && isOwnTray(bmc, last);
  const ignored = new BmcError("SERVER_ERROR", "the BMC accepted the new password, and still has the old one");
  const seen = first instanceof BmcError ? first : isSent && hasOld ? ignored : last;
  const isUnknown = (isSent && !hasOld) || (await leases.isChanging(mac));
  return { outcome: isUnknown ? UNKNOWN : UNCHANGED, seen };
}
