import { status } from "@grpc/grpc-js";
import { cannot, errorMessage, foreignText } from "@signalbox/model";
import {
  NvSwitchComponent,
  type UpdateComponentFirmwareRequest,
  type UpdateSwitchFirmwareTarget,
} from "@signalbox/proto/forge";
import { RpcError } from "@signalbox/proto/grpc";
import { profileOf } from "@signalbox/service/settings";
import { storeManifest } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import type { DirectRequest, FirmwareComponent, Step } from "../hardware.ts";
import { requireDevices, unimplemented } from "../hardware.ts";
import { type Download, givenManifest, profileManifest, profileToken } from "../manifests.ts";
import { readToken } from "../racks/work.ts";
import { failedPrecondition, invalid, notFound } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { type ForgeHandlers, isRouted } from "./component-maintenance.ts";
import {
  type Found,
  loginOverrides,
  namedSwitches,
  type SwitchTarget,
  sendDirect,
  sortOut,
} from "./component-targets.ts";
import { routeRackUpdates, routeSwitchUpdates } from "./routed-firmware.ts";

const COMPONENTS: Partial<Record<NvSwitchComponent, FirmwareComponent>> = {
  [NvSwitchComponent.BMC]: "BMC",
  [NvSwitchComponent.CPLD]: "CPLD",
  [NvSwitchComponent.BIOS]: "BIOS",
  [NvSwitchComponent.NVOS]: "NVOS",
};
const MAX_BUNDLE_NAME = 256;

function switchTargetOf({ switchIds, bmcMacs }: UpdateSwitchFirmwareTarget): SwitchTarget {
  if (switchIds && !bmcMacs) return { $case: "switchIds", value: switchIds };
  if (bmcMacs && !switchIds) return { $case: "switchBmcMacs", value: bmcMacs };
  throw invalid("switches", "needs exactly one of switch_ids and bmc_macs");
}

/** None means all. */
function componentsOf({ components }: UpdateSwitchFirmwareTarget): FirmwareComponent[] {
  const known = [...new Set(components.flatMap((component) => COMPONENTS[component] ?? []))];
  // Skipping them all must not turn a request for one component into a request for every one.
  if (components.length > 0 && known.length === 0) throw invalid("switches.components", "names no known component");
  return known;
}

function manifestSteps(digest: string, wanted: FirmwareComponent[], force: boolean): Step[] {
  const components = wanted.filter((component) => component !== "NVOS");
  const isAll = wanted.length === 0;
  const firmware: Step[] = isAll || components.length > 0 ? [{ kind: "firmware", digest, components, force }] : [];
  return isAll || wanted.includes("NVOS") ? [...firmware, { kind: "image", digest }, { kind: "password" }] : firmware;
}

export function firmwareHandlers(context: ApiContext): ForgeHandlers {
  const { hardware } = context;
  const { db, vault, settings } = context;

  async function downloadFor(request: UpdateComponentFirmwareRequest, found: Found[]): Promise<Download> {
    const { targetVersion: given } = request;
    const accessToken = readToken("access_token", request.accessToken);
    if (given.trim() !== "") return { manifest: givenManifest("target_version", given), accessToken };
    const racks = new Set(found.map(({ endpoint: { record, expected } }) => record?.rackId ?? expected.rackId));
    if (racks.size !== 1 || racks.has(null)) {
      throw failedPrecondition(
        "without a target_version the switches must be in one rack, whose profile gives the manifest",
      );
    }
    const profile = profileOf(settings, found[0]?.endpoint.rackProfileId ?? null);
    return {
      manifest: await profileManifest(profile),
      accessToken: accessToken ?? (await profileToken(vault, profile)),
    };
  }

  async function planDirect(
    request: UpdateComponentFirmwareRequest,
    components: FirmwareComponent[],
    found: Found[],
  ): Promise<Pick<DirectRequest, "steps" | "accessToken" | "targetVersion">> {
    if (!cannot(requireDevices(hardware).backend.name, "firmware")) {
      const { manifest, accessToken } = await downloadFor(request, found);
      const steps = manifestSteps(await storeManifest(db, manifest.text), components, request.forceUpdate);
      return { steps: steps as DirectRequest["steps"], accessToken, targetVersion: manifest.label };
    }
    const { targetVersion: version, accessToken } = request;
    if (accessToken) throw invalid("access_token", "is only for a manifest, and this backend takes a bundle's name");
    if (version.trim() === "" || version.length > MAX_BUNDLE_NAME || version.trim().startsWith("{")) {
      throw invalid("target_version", "must be the name of one of the backend's bundles");
    }
    return { steps: [{ kind: "bundle", version, components }], targetVersion: version };
  }

  return {
    async updateComponentFirmware(request, call) {
      const { direct } = requireDevices(hardware);
      const { target } = request;
      if (!target) throw invalid("target", "is required: switches or racks");
      const requester = requesterOf(call);
      if (target.$case === "racks")
        return { results: await routeRackUpdates(context, request, target.value, requester) };
      const wanted = componentsOf(target.value);
      const { found, results } = sortOut(await namedSwitches(db, switchTargetOf(target.value)));
      const routes = isRouted(context, request);
      const unknown = routes && results.find(({ componentId }) => componentId);
      if (unknown) throw notFound(unknown.error);

      // A switch that has not been discovered has no controller to go through.
      const routed = found.filter(({ endpoint }) => routes && endpoint.record);
      const straight = found.filter(({ endpoint }) => !(routes && endpoint.record));
      const sends = !routes || straight.length > 0;
      const logins = sends ? loginOverrides(request.credentialOverrides) : {};
      const plan = sends ? await planDirect(request, wanted, straight) : undefined;
      if (routed.length > 0) {
        const download = await downloadFor(request, routed);
        results.push(...(await routeSwitchUpdates(context, request, { found: routed, wanted, download }, requester)));
      }
      const sent = plan && (await sendDirect(direct, straight, { ...plan, kind: "firmware", requester, logins }));
      if (sent?.outright && routed.length === 0) throw sent.outright;
      return { results: [...results, ...(sent?.results ?? [])] };
    },

    async listComponentFirmwareVersions({ target }) {
      const { backend } = requireDevices(hardware);
      if (target?.$case === "rackIds") throw unimplemented("firmware versions are not listed for racks");
      const named = await namedSwitches(db, target);
      if (isRouted(context, { bypassStateController: false })) {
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
