// What an admin can store and read of NVOS logins (X42).
import {
  generatedNvosPasswordPath,
  NVOS_FACTORY_LOGIN,
  nvosLoginPath,
  OWN_SITE_NVOS_LOGIN_PATH,
  sitePasswordPath,
  whyWeakForNvos,
} from "@signalbox/model";
import type { NvosLoginServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { inTransaction, readRotationTargets, requestAdoptionReadings, requestNvosReadings } from "@signalbox/store";
import { putOnRecord } from "./access/audited.ts";
import type { ApiContext } from "./context.ts";
import { readLoginPart, readPlain } from "./fields.ts";
import { failedPrecondition, invalid, notFound } from "./refusals.ts";
import { noteLoginSetByHand, readStagedPassword } from "./rotation/by-hand.ts";
import { findExpectedSwitches } from "./storage/inventory.ts";
import { bmcMacOf } from "./switches/trust.ts";

export function nvosLoginHandlers(context: ApiContext): RpcHandlers<typeof NvosLoginServiceService> {
  const { db, vault } = context;
  return {
    async setSiteNvosPassword({ password }) {
      const weakness = whyWeakForNvos(readLoginPart("password", password));
      if (weakness) throw invalid("password", weakness);
      const { nvos: target } = await readRotationTargets(db);
      if (target && (target.perSwitch || (await vault.read(sitePasswordPath("nvos", target.version)))?.password)) {
        const message = `fresh trays get version ${target.version}, which a rotation has published; change that with "signalbox credential rotate nvos"`;
        throw failedPrecondition("tooLate", message, { kind: "rotate-password", family: "nvos" });
      }
      await vault.write(OWN_SITE_NVOS_LOGIN_PATH, { username: "", password });
      return {};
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
      await noteLoginSetByHand(context, "nvos", bmcMac, password);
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
      // In this order, because an unconfirmed password becomes the login before it stops being one.
      const generated = await vault.read(generatedNvosPasswordPath(bmcMac));
      const unconfirmedPassword = generated?.password ?? (await readStagedPassword(context, "nvos", bmcMac));
      const login = await vault.read(nvosLoginPath(bmcMac));
      if (!login && !unconfirmedPassword) throw notFound(`the vault has no NVOS login for ${bmcMac}`);
      return { bmcMac, username: "", password: "", ...login, unconfirmedPassword };
    },
  };
}
