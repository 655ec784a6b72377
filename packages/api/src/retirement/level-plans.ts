// Chooses the manifests that level a new tray. Only one that agrees with what the rack was read to run will do (X49).
import type { Manifest } from "@signalbox/manifest";
import {
  type CyclePlan,
  describeRackVersions,
  newcomersOf,
  type Replacement,
  rackVersions,
  shellWord,
  type UpdatePart,
  type VersionMap,
  whyDisagrees,
  whyNoRackWork,
} from "@signalbox/model";
import { RpcError } from "@signalbox/proto/grpc";
import { storedManifest } from "@signalbox/rollouts";
import { type RackSnapshot, readAppliedManifests, readCurrentVersions } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { rackProfile } from "../racks/requests.ts";
import { plannerFor } from "../racks/work.ts";
import { failedPrecondition } from "../refusals.ts";

const ACTIVITIES = { nvos: "NvosUpdate", firmware: "FirmwareUpgrade" } as const;
const PART_NAMES = { nvos: "NVOS", firmware: "firmware" };

export interface LevelRequest {
  manifest: Manifest | undefined;
  accessToken: string | undefined;
  /** Where that token will be kept. */
  tokenPath: string;
  withoutManifest: boolean;
  /** The old tray and the new, whose versions count for nothing. */
  exceptMacs: string[];
}

interface Candidate {
  title: string;
  /** Absent for the profile's. */
  manifest?: Manifest;
  tokenPath?: string;
  needsToken?: boolean;
}

async function candidatesFor(
  { db, settings }: ApiContext,
  rack: RackSnapshot,
  part: UpdatePart,
  given: Manifest | undefined,
): Promise<Candidate[]> {
  const last = (await readAppliedManifests(db, [rack.record.id])).get(rack.record.id)?.[part];
  const manifest = last && (await storedManifest(db, last.manifest.digest));
  return [
    ...(given ? [{ title: "the given manifest", manifest: given }] : []),
    ...(manifest ? [{ ...last, title: `the rack's last manifest, ${manifest.name},`, manifest }] : []),
    ...(rackProfile(settings, rack)?.firmware_object ? [{ title: "the profile's manifest" }] : []),
  ];
}

/** Gives the plan, or what is wrong with each candidate. */
async function planPart(
  context: ApiContext,
  rack: RackSnapshot,
  part: UpdatePart,
  request: LevelRequest,
  others: VersionMap[],
): Promise<CyclePlan | string[]> {
  const { accessToken } = request;
  const faults: string[] = [];
  for (const { title, manifest, tokenPath, needsToken } of await candidatesFor(context, rack, part, request.manifest)) {
    const manifests = { firmwareManifest: manifest, nvosManifest: manifest };
    const planner = plannerFor(context, {
      named: [ACTIVITIES[part]],
      components: [],
      force: false,
      accessToken,
      ...manifests,
    });
    const plan = await planner(rackProfile(context.settings, rack), request.tokenPath).catch((error: unknown) => {
      if (error instanceof RpcError) return `cannot be used (${error.message})`;
      throw error;
    });
    const fault = typeof plan === "string" ? plan : whyDisagrees(plan[part]?.wanted ?? [], others);
    if (typeof plan === "string") faults.push(`${title} ${fault}`);
    // Nobody who gives a manifest means that another should quietly be flashed in its place.
    else if (fault && manifest && manifest === request.manifest)
      throw failedPrecondition("badManifest", `${title} ${fault}. ${whatToGive(rack, others)}`);
    else if (fault) faults.push(`${title} ${fault}`);
    else if (needsToken && !accessToken) faults.push(`${title} needs its token, so give that with --token-file`);
    else return { ...plan, tokenPath: plan.tokenPath ?? tokenPath };
  }
  return faults;
}

function whatToGive({ record }: RackSnapshot, others: VersionMap[]): string {
  const versions = rackVersions(others);
  if (versions.size === 0)
    return `The other switches have not been read: signalbox switch refresh --rack=${shellWord(record.id)}`;
  const runs = describeRackVersions(versions);
  return [...versions.values()].some((all) => all.length > 1)
    ? `The other switches differ among themselves (${runs}), so update them to one manifest first`
    : `Give --manifest with one that has ${runs}`;
}

export async function planLevelling(
  context: ApiContext,
  rack: RackSnapshot,
  request: LevelRequest,
): Promise<Replacement["plans"]> {
  const { db, settings } = context;
  const impossible = whyNoRackWork(settings.component_manager?.nv_switch_backend);
  if (impossible && request.manifest) throw failedPrecondition("unsupported", `no manifest can be used: ${impossible}`);
  if (impossible) return {};
  const fabric = plannerFor(context, { named: ["ConfigureNmxCluster"], components: [], force: false });
  const plans: Replacement["plans"] = { fabric: await fabric(rackProfile(settings, rack), request.tokenPath) };

  const { record, members, expectsAdoption } = rack;
  // Its ingestion is still to come, and takes the new tray with all the others.
  if (record.cycle === null && !record.adoption && !expectsAdoption) return plans;
  const newcomers = newcomersOf(record, members);
  const peers = members.filter((one) => !request.exceptMacs.includes(one.bmcMac ?? "") && !newcomers.includes(one));
  const current = await readCurrentVersions(
    db,
    peers.map(({ id }) => id),
  );
  const others = peers.map(({ id }) => current.get(id) ?? {});
  for (const part of ["nvos", "firmware"] as const) {
    const planned = await planPart(context, rack, part, request, others);
    if (!Array.isArray(planned)) plans[part] = planned;
    else if (!request.withoutManifest) {
      const faults = planned.join("; ") || "the rack has had none, and its profile names none";
      throw failedPrecondition(
        "badManifest",
        `no manifest can bring the new tray to the rack's ${PART_NAMES[part]}: ${faults}. ${whatToGive(rack, others)}. ` +
          "If the tray comes with those versions, add --without-manifest",
      );
    }
  }
  return plans;
}
