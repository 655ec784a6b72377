// A BMC in its factory state refuses everything until its password is changed. It is given the site-wide one.
// The new login is put aside in the vault before the BMC hears of it, and becomes the managed one only once it has
// worked. Wherever this is cut short, one of the two logins works, and the next probe finds out which.
import type { Vault } from "@signalbox/bus";
import { OWN_SITE_BMC_LOGIN_PATH, sitePasswordPath } from "@signalbox/model";
import type { Bmc } from "@signalbox/proto/internal";
import type { Deadline } from "./deadlines.ts";
import { BmcError } from "./failure.ts";
import { changePassword } from "./redfish/account.ts";
import { LoginRefused } from "./redfish/client.ts";
import { describe, isSuccess, PasswordChangeRequired } from "./redfish/replies.ts";
import type { WithClient } from "./with-client.ts";

export async function withFirstPassword<Result>(
  { vault, withClient }: { vault: Vault; withClient: WithClient },
  bmc: Bmc,
  deadline: Deadline,
  probe: (as: Bmc) => Promise<Result>,
  version = 0,
): Promise<Result> {
  const asidePath = `signalbox/gateway/new-login/${bmc.mac}`;

  async function changeFirstPassword(demand: PasswordChangeRequired): Promise<void> {
    const { account } = demand;
    const password = (await vault.readFirst([OWN_SITE_BMC_LOGIN_PATH, sitePasswordPath("bmc", version)]))?.password;
    if (!password || !account) throw demand;
    await withClient(bmc, deadline, async (client) => {
      await vault.write(asidePath, { username: client.username, password });
      const reply = await changePassword(client, account, password);
      if (isSuccess(reply)) return;
      if (reply.status < 500) await vault.delete(asidePath);
      throw new BmcError("PASSWORD_CHANGE_REQUIRED", describe("the site-wide password as its new one", reply));
    });
  }

  try {
    return await probe(bmc);
  } catch (error) {
    if (error instanceof PasswordChangeRequired) await changeFirstPassword(error);
    else if (!(error instanceof LoginRefused)) throw error;

    const [managedPath] = bmc.loginPaths;
    const aside = await vault.read(asidePath);
    if (!aside || !managedPath) throw error;
    const result = await probe({ ...bmc, loginPaths: [asidePath] });
    await vault.write(managedPath, aside);
    await vault.delete(asidePath);
    return result;
  }
}
