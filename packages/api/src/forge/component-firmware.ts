import { status } from "@grpc/grpc-js";
import { cannot, errorMessage, type FirmwareComponent, foreignText } from "@signalbox/model";
import {
  NvSwitchComponent,
  type UpdateComponentFirmwareRequest,
  type UpdateSwitchFirmwareTarget,
} from "@signalbox/proto/forge";
import { RpcError } from "@signalbox/proto/grpc";
import type { ApiContext } from "../context.ts";
import { requireDevices, unimplemented } from "../hardware.ts";
import { readBundle } from "../intents/firmware.ts";
import type { FirmwareIntent } from "../intents/intent.ts";
import { siteRoute, submitIntent, targetsByRoute } from "../intents/submit.ts";
import { givenManifest } from "../manifests.ts";
import { readToken } from "../racks/work.ts";
import { failedPrecondition, invalid, notFound } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import type { ForgeHandlers } from "./component-maintenance.ts";
import { componentReply } from "./component-results.ts";
import { loginOverrides, namedSwitches, type SwitchTarget, selectSwitches } from "./component-targets.ts";
import { updateRacks } from "./rack-firmware.ts";

const COMPONENTS: Partial<Record<NvSwitchComponent, FirmwareComponent>> = {
  [NvSwitchComponent.BMC]: "BMC",
  [NvSwitchComponent.CPLD]: "CPLD",
  [NvSwitchComponent.BIOS]: "BIOS",
  [NvSwitchComponent.NVOS]: "NVOS",
};

function switchTargetOf({ switchIds, bmcMacs }: UpdateSwitchFirmwareTarget): SwitchTarget {
  if (switchIds && !bmcMacs) return { $case: "switchIds", value: switchIds };
  if (bmcMacs && !switchIds) return { $case: "switchBmcMacs", value: bmcMacs };
  throw invalid("switches", "needs exactly one of switch_ids and bmc_macs");
}

/** None means all. */
function componentsOf({ components }: UpdateSwitchFirmwareTarget): FirmwareComponent[] {
  const known = [...new Set(components.flatMap((component) => COMPONENTS[component] ?? []))];
  // An empty list means every component. So a request whose components are all skipped must not be left with one.
  if (components.length > 0 && known.length === 0) throw invalid("switches.components", "names no known component");
  return known;
}

/** NICo has one field for a bundle's name and for a manifest. */
function sourceOf(
  { targetVersion, accessToken }: UpdateComponentFirmwareRequest,
  isBundle: boolean,
): FirmwareIntent["source"] {
  const field = "target_version";
  if (isBundle) return readBundle(field, targetVersion, accessToken);
  return {
    field,
    accessToken: readToken("access_token", accessToken),
    manifest: targetVersion.trim() === "" ? undefined : givenManifest(field, targetVersion),
  };
}

export function firmwareHandlers(context: ApiContext): ForgeHandlers {
  const { db, hardware } = context;
  return {
    async updateComponentFirmware(request, call) {
      const { backend } = requireDevices(hardware);
      const { target } = request;
      if (!target) throw invalid("target", "is required: switches or racks");
      const requester = requesterOf(call);
      if (target.$case === "racks") return { results: await updateRacks(context, request, target.value, requester) };
      const components = componentsOf(target.value);
      const selection = await selectSwitches(db, switchTargetOf(target.value));
      const route = siteRoute(context, request.bypassStateController);
      const unknownId = route === "routed" && selection.unknown.find(({ componentId }) => componentId);
      if (unknownId) throw notFound(unknownId.error);

      // NICo checks only the fields that the routes of these switches read.
      const targets = [...selection.found.keys()];
      const { routed, direct } = targetsByRoute(targets, route);
      if (!routed && !direct) return { results: selection.unknown };
      const logins = direct && loginOverrides(request.credentialOverrides);
      const source = sourceOf(request, direct !== undefined && cannot(backend.name, "firmware") !== undefined);
      if (routed && "bundle" in source)
        throw invalid("target_version", "names a bundle, which needs bypass_state_controller");
      const rackless = routed?.find((id) => !selection.found.get(id)?.endpoint?.record?.rackId);
      if (rackless) throw failedPrecondition("incomplete", `the switch ${rackless} is in no rack`);

      const intent: FirmwareIntent = { kind: "firmware", source, components, force: request.forceUpdate };
      return componentReply(
        selection,
        await submitIntent(context, { targets, intent, route, logins, requester, dryRun: false }),
      );
    },

    async listComponentFirmwareVersions({ target }) {
      const { backend } = requireDevices(hardware);
      if (target?.$case === "rackIds") throw unimplemented("firmware versions are not listed for racks");
      const named = await namedSwitches(db, target);
      if (siteRoute(context, false) === "routed") {
        throw unimplemented(
          "with nv_switch_use_state_controller, updates take a manifest and there are no versions to list",
        );
      }
      const versions = await backend.listBundles().catch((error: unknown) => {
        throw new RpcError(status.UNAVAILABLE, foreignText(errorMessage(error)));
      });
      return { devices: named.map(({ result, endpoint }) => ({ result, versions: endpoint ? versions : [] })) };
    },
  };
}
