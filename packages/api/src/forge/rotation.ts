// NICo's three methods of rotation (W05, W10, W11).
import { nextAttemptAt, type PasswordFamily } from "@signalbox/model";
import type {
  BmcCredentialRotationRequest,
  DeviceCredentialRotationStatus,
  RotationCredentialType,
} from "@signalbox/proto/forge";
import { readSwitches, readSwitchesAt } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readMac, readSwitchId } from "../fields.ts";
import { failedPrecondition, invalid, notFound } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { setForced } from "../rotation/by-hand.ts";
import { publishVersion } from "../rotation/publish.ts";
import { type DeviceStanding, findStandings } from "../rotation/standings.ts";
import { rotationStatus } from "../rotation/status.ts";
import type { ForgeHandlers } from "./component-maintenance.ts";

function familyOf(type: RotationCredentialType): PasswordFamily {
  if (type === "ROTATION_BMC") return "bmc";
  if (type === "ROTATION_NVOS") return "nvos";
  if (type === "ROTATION_CREDENTIAL_TYPE_UNSPECIFIED") throw invalid("credential_type", "is required");
  if (type === "UNRECOGNIZED") throw notFound("credential_type: is not a known value");
  throw failedPrecondition("unsupported", `credential_type: ${type} is not a credential of a switch`);
}

function deviceMessage({ record, standing }: DeviceStanding): DeviceCredentialRotationStatus {
  return {
    deviceMac: record.bmcMac,
    currentVersion: record.currentVersion ?? undefined,
    rotatingToVersion: record.stagedVersion ?? undefined,
    converged: standing === "converged",
    quarantined: standing === "quarantined",
    quarantinedUntil: nextAttemptAt(record),
    rotateAttempts: record.attempts,
    lastAttemptAt: record.lastAttemptAt ?? undefined,
    lastError: record.lastError ?? undefined,
  };
}

export function forgeRotationHandlers(context: ApiContext): ForgeHandlers {
  const { db } = context;

  async function bmcMacOf({ deviceId, bmcMac }: BmcCredentialRotationRequest): Promise<string> {
    const mac = bmcMac === undefined ? undefined : readMac("bmc_mac", bmcMac);
    const device = deviceId?.value;
    if (!device && !mac) throw invalid("device_id", "is required when bmc_mac is not given");
    if (mac && !(await readSwitchesAt(db, [mac])).has(mac)) throw notFound(`no switch has the BMC MAC ${mac}`);
    if (!device) return mac as string;
    const id = device.$case === "switchId" ? readSwitchId("device_id", device.value.id) : undefined;
    const record = id ? (await readSwitches(db, [id])).get(id) : undefined;
    if (mac && record?.bmcMac !== mac) throw invalid("bmc_mac", `${mac} belongs to another device than device_id`);
    if (!record) throw notFound(id ? `there is no switch ${id}` : "device_id: the site has only switches");
    if (!record.bmcMac) throw failedPrecondition("incomplete", "the switch has no BMC MAC");
    return record.bmcMac;
  }

  return {
    rotateCredential: ({ credentialType, password, reason }, call) =>
      publishVersion(
        context,
        { family: familyOf(credentialType), password, reason, requester: requesterOf(call) },
        ({ version, startedAt }) => ({ credentialType, targetVersion: version, startedAt }),
      ),

    async getCredentialRotationStatus({ credentialType, deviceMac }) {
      const family = familyOf(credentialType);
      const bmcMac = deviceMac === undefined ? undefined : readMac("device_mac", deviceMac);
      const { version, converged, pending, quarantined, startedAt, complete } = await rotationStatus(context, family, {
        bmcMac,
      });
      if (family === "nvos" && version === undefined)
        throw failedPrecondition("wrongState", "no NVOS password has been published", {
          kind: "rotate-password",
          family,
        });
      const found = await findStandings(context, family, bmcMac ? { bmcMac } : { standing: "quarantined" });
      const device = bmcMac ? found[0] : undefined;
      if (bmcMac && !device) throw notFound(`no managed switch has the BMC MAC ${bmcMac}`);
      if (device?.standing === "retained")
        throw notFound(`${bmcMac} has bmc_retain_credentials, so it has no part in the rotation until it is forced`);
      return {
        targetVersion: version ?? 0,
        converged: BigInt(converged),
        pending: BigInt(pending),
        quarantined: BigInt(quarantined),
        quarantinedDeviceMacs: found.flatMap(({ record, standing }) =>
          standing === "quarantined" ? record.bmcMac : [],
        ),
        startedAt,
        complete,
        device: device && deviceMessage(device),
      };
    },

    async triggerBmcCredentialRotation(request) {
      const { mode } = request;
      if (mode !== "Set" && mode !== "Clear") throw invalid("mode", "must be Set or Clear");
      await setForced(context, "bmc", [await bmcMacOf(request)], mode === "Set");
      return {};
    },
  };
}
