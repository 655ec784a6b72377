// The steps of an update that goes straight to the backend, and the versions that each switch is to have after them.
import { BadManifest, firmwareToInstall, imageToInstall, type Manifest } from "@signalbox/manifest";
import {
  byComponent,
  type DirectUpdate,
  type ManifestRef,
  newSwitchUpdate,
  type Refusal,
  updateParts,
  updateSteps,
  type WantedVersion,
} from "@signalbox/model";
import { profileOf, type RackProfile } from "@signalbox/service/settings";
import { type EndpointRecord, readCurrentVersions } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { type DirectRequest, requireDevices } from "../hardware.ts";
import { manifestRef } from "../manifests.ts";
import { downloadFor } from "./firmware.ts";
import type { FirmwareIntent } from "./intent.ts";

export interface Calls extends Omit<DirectRequest, "requester" | "logins" | "update"> {
  /** For an update. Switches of different racks may need different packages, so each may be refused alone. */
  updateOf?(endpoint: EndpointRecord): DirectUpdate | Refusal;
}

type Wanted = WantedVersion[] | Refusal;

function wantedOfManifest(manifest: Manifest, intent: FirmwareIntent, profile: RackProfile | null): Wanted {
  const { hasFirmware, components, hasNvos } = updateParts(intent.components);
  try {
    const firmware = hasFirmware ? firmwareToInstall(manifest, profile, components) : [];
    return [...(hasNvos ? imageToInstall(manifest, profile) : []), ...firmware];
  } catch (error) {
    if (error instanceof BadManifest) return { code: "badManifest", message: error.message };
    throw error;
  }
}

/** A bundle spells versions in its own way, and has one for all of a tray's CPLDs. */
async function wantedOfBundle({ hardware }: ApiContext, bundle: string, components: string[]): Promise<Wanted> {
  // A backend that cannot say this cannot take the update either, and the refusal of that names the cause.
  const versions = await requireDevices(hardware)
    .backend.bundleVersions(bundle)
    .catch(() => ({}));
  return Object.entries<string>(versions)
    .filter(([component]) => components.length === 0 || components.includes(component))
    .sort(([a], [b]) => byComponent(a, b))
    .map(([component, version]) => ({ component, version, caveat: component === "CPLD" ? "label" : "loose" }));
}

export async function directUpdateFor(
  context: ApiContext,
  intent: FirmwareIntent,
  endpoints: EndpointRecord[],
): Promise<Calls> {
  const { kind, source, components, force } = intent;
  const current = await readCurrentVersions(context.db, [
    ...new Set(endpoints.flatMap(({ record }) => record?.id ?? [])),
  ]);
  function updateOf(
    { record, expected }: EndpointRecord,
    wanted: Wanted,
    manifest?: ManifestRef,
  ): DirectUpdate | Refusal {
    if ("code" in wanted) return wanted;
    const name = record?.name ?? (expected.name || expected.bmcMac);
    return { manifest, wanted, versions: newSwitchUpdate(name, current.get(record?.id ?? "") ?? {}, wanted) };
  }

  if ("bundle" in source) {
    const wanted = await wantedOfBundle(context, source.bundle, components);
    const steps: Calls["steps"] = [{ kind: "bundle", version: source.bundle, components }];
    return { kind, steps, targetVersion: source.bundle, updateOf: (endpoint) => updateOf(endpoint, wanted) };
  }
  const { manifest, accessToken } = await downloadFor(context, source, endpoints);
  const ref = await manifestRef(context.db, manifest);
  const profileIds = [...new Set(endpoints.map(({ rackProfileId }) => rackProfileId))];
  const wanted = new Map(
    profileIds.map((id) => [id, wantedOfManifest(manifest, intent, profileOf(context.settings, id))]),
  );
  return {
    kind,
    steps: updateSteps(ref.digest, components, force) as Calls["steps"],
    accessToken,
    targetVersion: manifest.label,
    updateOf: (endpoint) => updateOf(endpoint, wanted.get(endpoint.rackProfileId) ?? [], ref),
  };
}
