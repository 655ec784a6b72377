import { bmcLoginPath, LAG_CAUSES, PASSWORD_FAMILIES, type PasswordFamily } from "@signalbox/model";
import type { RotationServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { readRotationTargets } from "@signalbox/store";
import { putOnRecord } from "../access/audited.ts";
import type { ApiContext } from "../context.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { failedPrecondition, invalid, notFound } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { findExpectedSwitches } from "../storage/inventory.ts";
import { chosen, criteriaOf } from "../switches/selection.ts";
import { bmcMacOf } from "../switches/trust.ts";
import { readStagedPassword, setForced } from "./by-hand.ts";
import { readFamily } from "./families.ts";
import { requireNvosLogins } from "./logins.ts";
import { publishVersion, requireNvosRotation } from "./publish.ts";
import { type DeviceStanding, findStandings, NO_LAG } from "./standings.ts";
import { passwordStatus, rotationStatus } from "./status.ts";

const familiesOf = (text: string): readonly PasswordFamily[] =>
  text ? [readFamily("family", text)] : PASSWORD_FAMILIES;

export function rotationHandlers(context: ApiContext): RpcHandlers<typeof RotationServiceService> {
  const { db, vault } = context;
  return {
    rotatePassword: (request, call) =>
      publishVersion(
        context,
        { ...request, family: readFamily("family", request.family), requester: requesterOf(call) },
        (result) => result,
      ),

    async getRotationStatus({ family, filter }) {
      const criteria = await criteriaOf(db, filter);
      return { families: await Promise.all(familiesOf(family).map((one) => rotationStatus(context, one, criteria))) };
    },

    async listPasswords(request) {
      const size = pageSize(request.pageSize);
      const after = readPageToken(request.pageToken, (key) => /^(bmc|nvos) \w+$/.test(key)) ?? "";
      const [lastFamily = "", lastId] = after.split(" ");
      const causes = chosen("causes", request.causes, [...Object.keys(LAG_CAUSES), NO_LAG]);
      const criteria = await criteriaOf(db, request.filter);
      const rows: DeviceStanding[] = [];
      for (const family of familiesOf(request.family).filter((one) => one >= lastFamily)) {
        const afterId = family === lastFamily ? lastId : undefined;
        rows.push(...(await findStandings(context, family, { ...criteria, causes, afterId }, size + 1 - rows.length)));
      }
      const { page, nextPageToken } = pageOf(rows, size, ({ id, record }) => `${record.family} ${id}`);
      return { passwords: page.map(passwordStatus), nextPageToken };
    },

    async forceRotation({ filter, clear, dryRun, ...request }) {
      const family = readFamily("family", request.family);
      const criteria = await criteriaOf(db, filter);
      if (!criteria.ids && !criteria.rackId && !criteria.labels?.length)
        throw invalid("filter", "must name switches, a rack or labels");
      if (family === "nvos" && !clear) {
        requireNvosRotation(context);
        if (!(await readRotationTargets(db)).nvos)
          throw failedPrecondition("wrongState", "no NVOS password has been published", {
            kind: "rotate-password",
            family,
          });
        await requireNvosLogins(context, criteria);
      }
      const found = await findStandings(context, family, criteria);
      if (dryRun) return { passwords: found.map(passwordStatus) };
      await setForced(
        context,
        family,
        found.map(({ record }) => record.bmcMac),
        !clear,
      );
      const after = await findStandings(context, family, { ids: found.map(({ id }) => id) });
      return { passwords: after.map(passwordStatus) };
    },

    async getBmcLogin(request, call) {
      await putOnRecord(call);
      const bmcMac = await bmcMacOf(db, request.switch);
      // In this order, because a staged password becomes the login before it stops being staged.
      const unconfirmedPassword = await readStagedPassword(context, "bmc", bmcMac);
      const [expected] = await findExpectedSwitches(db, { bmcMacs: [bmcMac] });
      const login = await vault.readFirst([bmcLoginPath(bmcMac), expected?.bmcLoginPath ?? null]);
      if (!login) throw notFound(`the vault has no BMC login for ${bmcMac}`);
      return { bmcMac, ...login, unconfirmedPassword };
    },
  };
}
