// Which manifests a rack had before a rollout, and so what a rollback returns it to (X44).
import {
  BadManifest,
  firmwareToInstall,
  type Hardware,
  imageToInstall,
  type Manifest,
  parseManifest,
} from "@signalbox/manifest";
import {
  type AppliedManifest,
  type CyclePlan,
  compareVersions,
  type RackBefore,
  UPDATE_PARTS,
  type UpdatePart,
  type VersionMap,
  type WantedVersion,
} from "@signalbox/model";
import { findManifestDigests, type Queryable, readManifest } from "@signalbox/store";

/** Each has to be read and parsed. */
const MOST_TRIED = 50;

export function partsOf(plan: CyclePlan): UpdatePart[] {
  return UPDATE_PARTS.filter((part) => plan[part]);
}

function unlessBad<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof BadManifest) return undefined;
    throw error;
  }
}

/** Undefined for text that 0.1.0 stored, and that is no manifest. */
export async function storedManifest(db: Queryable, digest: string): Promise<Manifest | undefined> {
  const text = await readManifest(db, digest);
  return unlessBad(() => parseManifest(text));
}

export interface EarlierQuestion {
  plan: CyclePlan;
  hardware: Hardware;
  before: RackBefore;
  /** Tried ahead of the other stored manifests, since its token is known. */
  ofProfile?: AppliedManifest;
}

/** A part for which no manifest is known is left out. */
export type EarlierFinder = (question: EarlierQuestion) => Promise<RackBefore["manifests"]>;

/**
 * Whether installing `offered` undoes an update from `before` to `updated`. A manifest that a cycle applied counts unless
 * a version contradicts it, and any other must match every version. Either must have each component that was changed.
 */
export function restores(
  offered: WantedVersion[],
  updated: WantedVersion[],
  before: VersionMap[],
  isInferred: boolean,
): boolean {
  const lacking = updated.filter(({ component }) => !offered.some((one) => one.component === component));
  if (before.some((one) => compareVersions(one, lacking).match === "differs")) return false;
  const matches = before.map((one) => compareVersions(one, offered).match);
  if (!isInferred) return !matches.includes("differs");
  return matches.length > 0 && matches.every((match) => match === "matches");
}

/** However many racks it is asked about, each manifest is read once. */
export function earlierFinder(db: Queryable): EarlierFinder {
  const parsed = new Map<string, Manifest | undefined>();
  const wanted = new Map<string, WantedVersion[] | undefined>();
  let digests: string[] | undefined;

  async function read(digest: string): Promise<Manifest | undefined> {
    if (!parsed.has(digest)) parsed.set(digest, await storedManifest(db, digest));
    return parsed.get(digest);
  }

  async function fits(
    { plan, hardware, before }: EarlierQuestion,
    part: UpdatePart,
    candidate: AppliedManifest,
  ): Promise<boolean> {
    const { digest } = candidate.manifest;
    const components = plan.firmware?.components ?? [];
    const key = JSON.stringify([digest, part, components, hardware?.product_family, hardware?.rack_hardware_class]);
    const manifest = await read(digest);
    if (manifest && !wanted.has(key)) {
      const install = (): WantedVersion[] =>
        part === "nvos" ? imageToInstall(manifest, hardware) : firmwareToInstall(manifest, hardware, components);
      wanted.set(key, unlessBad(install));
    }
    const versions = wanted.get(key);
    if (!versions) return false;
    return restores(versions, plan[part]?.wanted ?? [], before.versions ?? [], candidate.isInferred ?? false);
  }

  async function* candidates(
    { before, ofProfile }: EarlierQuestion,
    part: UpdatePart,
    found: AppliedManifest[],
  ): AsyncGenerator<AppliedManifest> {
    const known = before.manifests[part];
    if (known) yield known;
    // One manifest for both parts needs only one token.
    for (const other of [...found, ...(ofProfile ? [ofProfile] : [])]) yield { ...other, isInferred: true };
    digests ??= await findManifestDigests(db, "", MOST_TRIED);
    for (const digest of digests) {
      const manifest = await read(digest);
      if (manifest) yield { manifest: { digest, label: manifest.label, name: manifest.name }, isInferred: true };
    }
  }

  return async (question) => {
    const found: RackBefore["manifests"] = {};
    for (const part of partsOf(question.plan)) {
      for await (const candidate of candidates(question, part, Object.values(found))) {
        if (!(await fits(question, part, candidate))) continue;
        found[part] = candidate;
        break;
      }
    }
    return found;
  };
}
