import { status } from "@grpc/grpc-js";
import { bmcLoginPath, firmwareTokenPath, OWN_SITE_BMC_LOGIN_PATH, SITE_BMC_LOGIN_PATH } from "@signalbox/model";
import type { CredentialCreationRequest, ForgeService } from "@signalbox/proto/forge";
import { RpcError, type RpcHandlers } from "@signalbox/proto/grpc";
import { inTransaction, readTargetVersion, requestExplorations } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readLoginPart, readMac, readPlain, readText } from "../fields.ts";
import { invalid, notFound } from "../refusals.ts";
import { forgetBmcRotation, noteLoginSetByHand } from "../rotation/by-hand.ts";

const MAX_TOKEN_NAME_BYTES = 128;
const MAX_TOKEN_BYTES = 4096;

function present(field: string, text: string | undefined): string {
  if (!text) throw invalid(field, "is required");
  return text;
}

function readTokenPath(name: string | undefined): string {
  return firmwareTokenPath(readText("credential_name", present("credential_name", name), MAX_TOKEN_NAME_BYTES));
}

function readPassword({ password }: CredentialCreationRequest): string {
  return readLoginPart("password", present("password", password));
}

function unknownType(): RpcError {
  return notFound("credential_type: is not a known value");
}

export function credentialHandlers(context: ApiContext): Partial<RpcHandlers<typeof ForgeService>> {
  const { db, vault } = context;
  /** A BMC that refused its login is left alone until the login changes. */
  const exploreAgain = (bmcMac: string): Promise<void> => inTransaction(db, (tx) => requestExplorations(tx, [bmcMac]));
  /** Once there is a target, version 0 is never written again (W02). */
  const siteBmcPath = async (): Promise<string> =>
    (await readTargetVersion(db, "bmc")) === undefined ? SITE_BMC_LOGIN_PATH : OWN_SITE_BMC_LOGIN_PATH;

  return {
    async createCredential(request) {
      const type = request.credentialType;
      switch (type) {
        case "SiteWideBmcRoot":
          await vault.write(await siteBmcPath(), { username: "", password: readPassword(request) });
          return {};
        case "RootBmcByMacAddress": {
          const bmcMac = readMac("mac_address", request.macAddress);
          const username = readPlain("username", readLoginPart("username", request.username || "root"));
          const password = readPassword(request);
          await vault.write(bmcLoginPath(bmcMac), { username, password });
          await noteLoginSetByHand(context, "bmc", bmcMac, password);
          await exploreAgain(bmcMac);
          return {};
        }
        case "FirmwareArtifactAccessToken": {
          const password = readText("password", present("password", request.password), MAX_TOKEN_BYTES);
          readPlain("credential_name", request.credentialName ?? "");
          await vault.write(readTokenPath(request.credentialName), { username: "access_token", password });
          return {};
        }
        case "HostBMC":
        case "DPUBMC":
        case "BmcForgeAdminByMacAddress":
          throw invalid("credential_type", `${type} cannot be created; use RootBmcByMacAddress or SiteWideBmcRoot`);
        case "UNRECOGNIZED":
          throw unknownType();
        default:
          throw new RpcError(
            status.UNIMPLEMENTED,
            `credential_type: ${type} is not a credential of a switch or a rack`,
          );
      }
    },

    async deleteCredential({ credentialType: type, macAddress, credentialName }) {
      if (type === "UNRECOGNIZED") throw unknownType();
      if (type === "SiteWideBmcRoot") await vault.write(await siteBmcPath(), { username: "", password: "" });
      if (type === "FirmwareArtifactAccessToken") await vault.delete(readTokenPath(credentialName));
      if (type === "RootBmcByMacAddress") {
        const bmcMac = readMac("mac_address", macAddress);
        await vault.delete(bmcLoginPath(bmcMac));
        await forgetBmcRotation(context, bmcMac);
        await exploreAgain(bmcMac);
      }
      return {};
    },
  };
}
