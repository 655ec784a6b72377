// What a policy wants of the racks of one profile. Pure.
import {
  BadManifest,
  firmwareToInstall,
  type Hardware,
  imageToInstall,
  type Manifest,
  wantedVersions,
} from "@signalbox/manifest";
import { type Activity, type CyclePlan, firmwareTokenPath, NVOS, planCycle } from "@signalbox/model";
import type { PolicySpec } from "./spec.ts";

export type PolicyProfile = NonNullable<Hardware> & { rack_hardware_topology?: string };

/** `unfit` is why the manifest cannot be installed on such racks. */
export type RackPlan = { plan: CyclePlan } | { unfit: string };

/** Unless the spec names them: the parts that the manifest has, and then the fabric where the profile has one. */
function activitiesOf({ activities, components }: PolicySpec, manifest: Manifest, profile: PolicyProfile): Activity[] {
  const offered = wantedVersions(manifest, profile).map(({ component }) => component);
  const usual = {
    // A manifest that offers nothing is refused for its lack of firmware.
    firmware: components !== undefined || offered.length === 0 || offered.some((one) => one !== NVOS),
    nvos: offered.includes(NVOS),
    fabric: profile.rack_hardware_topology !== undefined,
  };
  const names = { firmware: "FirmwareUpgrade", nvos: "NvosUpdate", fabric: "ConfigureNmxCluster" } as const;
  const all = Object.keys(names) as (keyof typeof names)[];
  return (activities ?? all.filter((one) => usual[one])).map((one) => names[one]);
}

export function planPolicy(spec: PolicySpec, manifest: Manifest, profile: PolicyProfile, nvosFirst: boolean): RackPlan {
  const selected = activitiesOf(spec, manifest, profile);
  if (selected.includes("ConfigureNmxCluster") && !profile.rack_hardware_topology)
    return { unfit: "the rack's profile has no rack_hardware_topology for the fabric" };
  const ref = { digest: manifest.digest, label: manifest.label, name: manifest.name };
  const components = (spec.components ?? []).map((one) => one.toUpperCase());
  try {
    const plan = planCycle({
      selected,
      nvosFirst: spec.nvos_first ?? nvosFirst,
      firmware: selected.includes("FirmwareUpgrade")
        ? { manifest: ref, components, force: false, wanted: firmwareToInstall(manifest, profile, components) }
        : undefined,
      nvos: selected.includes("NvosUpdate") ? { manifest: ref, wanted: imageToInstall(manifest, profile) } : undefined,
      tokenPath: spec.access_token_credential && firmwareTokenPath(spec.access_token_credential),
    });
    return { plan };
  } catch (error) {
    if (error instanceof BadManifest) return { unfit: error.message };
    throw error;
  }
}
