import type { Vault } from "@signalbox/bus";
import { pendingBmcLoginPath } from "@signalbox/model";
import { BmcError } from "./failure.ts";
import { patchResource } from "./redfish/account.ts";
import type { RedfishClient } from "./redfish/client.ts";
import { describe, failureOf, isSuccess } from "./redfish/replies.ts";
import type { Visit } from "./with-client.ts";

/**
 * The one way in which a BMC's password is changed. Its caller has just logged in with the old one, so the new one is
 * never set twice. An answer is no evidence: the next login shows what the BMC has, and stores that (logins.ts).
 */
export async function setPassword(
  vault: Vault,
  client: RedfishClient,
  { setChanging }: Visit,
  { mac, account, password }: { mac: string; account: string; password: string },
): Promise<void> {
  client.secrets.unshift(password);
  await vault.write(pendingBmcLoginPath(mac), { username: client.username, password });
  await setChanging(true);
  const reply = await patchResource(client, account, { Password: password });
  if (isSuccess(reply)) return;
  if (reply.status !== 400) throw failureOf("the new password", reply);
  // The pending login stays, since the BMC may be refusing to repeat a change that it has carried out late.
  await setChanging(false);
  throw new BmcError("PASSWORD_REJECTED", describe("the new password", reply));
}
