// From what a request asks to what a rack will run. All that can be known in advance is settled here (X20).

import { firmwareToInstall, imageToInstall, type Manifest, whyRmsRefuses } from "@signalbox/manifest";
import {
  ACTIVITIES,
  type Activity,
  type CyclePlan,
  firmwareTokenPath,
  type ManifestRef,
  NO_FIRMWARE_OBJECT,
  planCycle,
  whyNoRackWork,
} from "@signalbox/model";
import type { Expected } from "@signalbox/proto/api";
import { Activity as ActivityName, type RackWork } from "@signalbox/proto/api";
import type { RackProfile } from "@signalbox/service/settings";
import { findNamedToken, type Queryable } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readText } from "../fields.ts";
import { givenManifest, installable, manifestRef, namedManifest, profileManifest, profileToken } from "../manifests.ts";
import { failedPrecondition, invalid } from "../refusals.ts";
import { requireSeenManifest } from "../requests/expected.ts";
import { checkLength, chosen } from "../switches/selection.ts";

const MAX_TOKEN_BYTES = 4096;

export const ACTIVITY_NAMES: Record<Activity, ActivityName> = {
  FirmwareUpgrade: ActivityName.FIRMWARE,
  NvosUpdate: ActivityName.NVOS,
  ConfigureNmxCluster: ActivityName.FABRIC,
};

export interface Work {
  /** Null for all that can run. One that is named and cannot run is refused, not skipped (X25). */
  named: Activity[] | null;
  /** Where one is absent, the profile's is taken. */
  firmwareManifest?: Manifest;
  nvosManifest?: Manifest;
  components: string[];
  force: boolean;
  nvosFirst?: boolean;
  accessToken?: string;
  /** For a stored manifest: the named token that it was last sent with. */
  storedTokenPath?: string;
}

/** A blank token is none. */
export function readToken(field: string, token = ""): string | undefined {
  return readText(field, token.trim(), MAX_TOKEN_BYTES) || undefined;
}

export async function readWork(db: Queryable, work: RackWork | undefined): Promise<Work> {
  const { activities = [], manifest: text = "", components = [], force = false, accessToken } = work ?? {};
  checkLength("work.activities", activities, 16);
  const named = activities.map((name) => {
    const activity = ACTIVITIES.find((candidate) => ACTIVITY_NAMES[candidate] === name);
    if (!activity) throw invalid("work.activities", "holds a value that is unspecified or unknown");
    return activity;
  });
  const lacks = (...wanted: Activity[]): boolean => named.length > 0 && !named.some((one) => wanted.includes(one));
  const stored = work?.storedManifest;
  if (text !== "" && stored) throw invalid("work", "takes a manifest or a stored one, not both");
  if ((text !== "" || stored) && lacks("FirmwareUpgrade", "NvosUpdate"))
    throw invalid("work.manifest", "is only for an update");
  if ((components.length > 0 || force) && lacks("FirmwareUpgrade"))
    throw invalid("work", "components and force are only for firmware");
  const given = text === "" ? undefined : givenManifest("work.manifest", text);
  const manifest = stored ? await namedManifest(db, "work.stored_manifest", stored) : given;
  return {
    named: named.length > 0 ? named : null,
    firmwareManifest: manifest,
    nvosManifest: manifest,
    components: [...new Set(chosen("work.components", components, ["BMC", "CPLD", "BIOS"]))],
    force,
    nvosFirst: work?.nvosFirst,
    storedTokenPath: stored && manifest ? await findNamedToken(db, manifest.digest) : undefined,
    accessToken: readToken("work.access_token", accessToken),
  };
}

/** Rejects with FAILED_PRECONDITION, or with UNAVAILABLE when a profile's manifest cannot be fetched. */
export type Planner = (profile: RackProfile | null, tokenPath: string) => Promise<CyclePlan>;

interface Stored {
  manifest: Manifest;
  ref: ManifestRef;
}

/** However many racks it plans for, each manifest is fetched and stored once. */
export function plannerFor(
  { db, vault, settings }: Pick<ApiContext, "vault" | "settings"> & { db: Queryable },
  work: Work,
): Planner {
  const impossible = whyNoRackWork(settings.component_manager?.nv_switch_backend);
  const selected = work.named ?? [...ACTIVITIES];
  const refs = new Map<Manifest | RackProfile, Promise<Stored>>();

  async function store(source: Manifest | RackProfile): Promise<Stored> {
    const manifest = "text" in source ? source : await profileManifest(source);
    const tooLarge = whyRmsRefuses(manifest.text);
    if (tooLarge) throw failedPrecondition("badManifest", tooLarge);
    // Read only so that a token that is missing refuses the request, and does not fail its cycle.
    if (!("text" in source) && !work.accessToken) await profileToken(vault, source);
    return { manifest, ref: await manifestRef(db, manifest) };
  }

  async function manifestOf(
    activity: Activity,
    given: Manifest | undefined,
    profile: RackProfile,
  ): Promise<Stored | undefined> {
    if (!selected.includes(activity)) return undefined;
    const source = given ?? (profile.firmware_object && profile);
    if (!source && work.named) throw failedPrecondition("incomplete", `${activity} cannot run: ${NO_FIRMWARE_OBJECT}`);
    if (source && !refs.has(source)) refs.set(source, store(source));
    return source && refs.get(source);
  }

  return async (profile, tokenPath) => {
    const isExplicit = work.named ? work.named.length > 0 : work.firmwareManifest !== undefined;
    if (impossible && isExplicit)
      throw failedPrecondition("unsupported", `${selected.join(", ")} cannot run: ${impossible}`);
    if (impossible) return planCycle({ selected, impossible });
    if (!profile)
      throw failedPrecondition("incomplete", "the rack has no profile: import it as an expected rack", {
        kind: "import-inventory",
      });
    if (selected.includes("ConfigureNmxCluster") && !profile.rack_hardware_topology) {
      throw failedPrecondition(
        "incomplete",
        "ConfigureNmxCluster cannot run: the rack's profile has no rack_hardware_topology",
      );
    }
    const firmware = await manifestOf("FirmwareUpgrade", work.firmwareManifest, profile);
    const nvos = await manifestOf("NvosUpdate", work.nvosManifest, profile);
    // The profile's token is for the profile's manifest, and is never sent along with another.
    const credential = !work.firmwareManifest && !work.nvosManifest && profile.firmware_object?.access_token_credential;
    return planCycle({
      selected,
      nvosFirst: work.nvosFirst ?? settings.signalbox.rack.nvos_first,
      firmware: firmware && {
        manifest: firmware.ref,
        components: work.components,
        force: work.force,
        wanted: installable(() => firmwareToInstall(firmware.manifest, profile, work.components)),
      },
      nvos: nvos && { manifest: nvos.ref, wanted: installable(() => imageToInstall(nvos.manifest, profile)) },
      tokenPath: work.accessToken ? tokenPath : credential ? firmwareTokenPath(credential) : work.storedTokenPath,
    });
  };
}

export function ofSeenManifests(planner: Planner, expected: Expected | undefined): Planner {
  return async (...asked) => {
    const plan = await planner(...asked);
    for (const part of [plan.firmware, plan.nvos]) requireSeenManifest(expected, part?.manifest);
    return plan;
  };
}
