// What an admin can store and read of NVOS logins (X42).
import { siteNvosTarget } from "@signalbox/bus";
import {
  generatedNvosPasswordPath,
  NVOS_FACTORY_LOGIN,
  nvosLoginPath,
  siteNvosPasswordPath,
  whyWeakForNvos,
} from "@signalbox/model";
import type { NvosLoginServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { inTransaction, requestAdoptionReadings, requestNvosReadings } from "@signalbox/store";
import { putOnRecord } from "./access/audited.ts";
import type { ApiContext } from "./context.ts";
import { readLoginPart, readPlain } from "./fields.ts";
import { failedPrecondition, invalid, notFound } from "./refusals.ts";
import { findExpectedSwitches } from "./storage/inventory.ts";
import { bmcMacOf } from "./switches/trust.ts";

export function nvosLoginHandlers({ db, vault }: ApiContext): RpcHandlers<typeof NvosLoginServiceService> {
  /** A version is never overwritten, since a tray may have been given it. */
  async function publish(password: string): Promise<number> {
    const newest = await siteNvosTarget(vault);
    if (newest !== undefined && (await vault.read(siteNvosPasswordPath(newest)))?.password === password) return newest;
    const version = (newest ?? -1) + 1;
    if (await vault.create(siteNvosPasswordPath(version), { username: "", password })) return version;
    throw failedPrecondition("tooLate", "another site-wide NVOS password was stored meanwhile; try again");
  }

  return {
    async setSiteNvosPassword({ password }) {
      const weakness = whyWeakForNvos(readLoginPart("password", password));
      if (weakness) throw invalid("password", weakness);
      return { version: await publish(password) };
    },

    async setNvosLogin(request) {
      const username = readPlain(
        "username",
        readLoginPart("username", request.username || NVOS_FACTORY_LOGIN.username),
      );
      const password = readLoginPart("password", request.password);
      if (!password) throw invalid("password", "is required");
      const bmcMac = await bmcMacOf(db, request.switch);
      await vault.write(nvosLoginPath(bmcMac), { username, password });
      // An NVOS that refused the last login is otherwise left alone for an hour.
      await inTransaction(db, async (tx) => {
        const [expected] = await findExpectedSwitches(tx, { bmcMacs: [bmcMac] });
        await requestAdoptionReadings(tx, expected?.switchId ? [expected.switchId] : []);
        await requestNvosReadings(tx, [bmcMac]);
      });
      return { bmcMac };
    },

    async getNvosLogin(request, call) {
      await putOnRecord(call);
      const bmcMac = await bmcMacOf(db, request.switch);
      // In this order, because a generated password becomes the login before it leaves its own path.
      const generated = await vault.read(generatedNvosPasswordPath(bmcMac));
      const login = await vault.read(nvosLoginPath(bmcMac));
      if (!login && !generated) throw notFound(`the vault has no NVOS login for ${bmcMac}`);
      return { bmcMac, username: "", password: "", ...login, unconfirmedPassword: generated?.password };
    },
  };
}
