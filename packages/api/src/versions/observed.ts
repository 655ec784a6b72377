// What switches have been seen to run, and how that compares with a manifest (X40).
import { type Manifest, wantedVersions } from "@signalbox/manifest";
import { byComponent, compareVersions, currentVersions, isSwitchId, type WantedVersion } from "@signalbox/model";
import type {
  ListVersionsRequest,
  ObservedVersions,
  VersionComparison,
  VersionServiceService,
} from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { profileOf, type Settings } from "@signalbox/service/settings";
import { anyOf, readVersions, type VersionsRecord } from "@signalbox/store";
import { expectedRacks, switches } from "@signalbox/store/site";
import { eq } from "drizzle-orm";
import type { ApiContext } from "../context.ts";
import { givenManifest, profileManifest } from "../manifests.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { invalid, quoted } from "../refusals.ts";
import { findSwitchIds } from "../storage/switches.ts";
import { criteriaOf } from "../switches/selection.ts";

export function observedMessage(stored: VersionsRecord | undefined): ObservedVersions {
  const components = Object.entries(stored?.observed ?? {})
    .sort(([a], [b]) => byComponent(a, b))
    .map(([component, { version, source, at, isOutdated }]) => ({
      component,
      [isOutdated ? "outdated" : "version"]: version ?? undefined,
      source,
      observedAt: new Date(at),
    }));
  return { components, askedAt: stored?.askedAt ?? undefined, problem: stored?.problem ?? "" };
}

function comparisonMessage(stored: VersionsRecord | undefined, wanted: WantedVersion[]): VersionComparison {
  const { match, components } = compareVersions(currentVersions(stored?.observed ?? {}), wanted);
  return { match, components: components.map((one) => ({ ...one, observed: one.observed ?? undefined })) };
}

async function manifestOf(
  { manifest, rackProfileId }: ListVersionsRequest,
  settings: Settings,
): Promise<Manifest | undefined> {
  if (rackProfileId === undefined) return manifest === undefined ? undefined : givenManifest("manifest", manifest);
  if (manifest !== undefined) throw invalid("rack_profile_id", "cannot be given with a manifest");
  const profile = profileOf(settings, rackProfileId);
  if (!profile) throw invalid("rack_profile_id", `${quoted(rackProfileId)} is not in the site's [rack_profiles]`);
  return profileManifest(profile);
}

export function versionHandlers({ db, settings }: ApiContext): RpcHandlers<typeof VersionServiceService> {
  return {
    async listVersions(request) {
      const manifest = await manifestOf(request, settings);
      const size = pageSize(request.pageSize);
      const afterId = readPageToken(request.pageToken, isSwitchId);
      const criteria = await criteriaOf(db, request.filter);
      // A wiped switch is no part of the fleet, so only a filter that asks for it by name or state gets it.
      const exceptDecommissioned = !criteria.ids && !criteria.states && !criteria.phases;
      const ids = await findSwitchIds(db, { ...criteria, exceptDecommissioned, afterId }, size + 1);
      const { page, nextPageToken } = pageOf(ids, size, (id) => id);
      const rows = await db
        .select({
          id: switches.id,
          name: switches.name,
          rackId: switches.rackId,
          profileId: expectedRacks.rackProfileId,
        })
        .from(switches)
        .leftJoin(expectedRacks, eq(expectedRacks.rackId, switches.rackId))
        .where(anyOf(switches.id, page))
        .orderBy(switches.id);
      const stored = await readVersions(db, page);
      const profileIds = [...new Set(rows.map(({ profileId }) => profileId))];
      const wanted = new Map(
        profileIds.map((id) => [id, manifest && wantedVersions(manifest, profileOf(settings, id))]),
      );
      return {
        switches: rows.map(({ id, name, rackId, profileId }) => {
          const own = wanted.get(profileId);
          return {
            switchId: id,
            switchName: name,
            rackId: rackId ?? "",
            versions: observedMessage(stored.get(id)),
            comparison: own && comparisonMessage(stored.get(id), own),
          };
        }),
        manifest: manifest && { name: manifest.name, digest: manifest.digest },
        nextPageToken,
      };
    },
  };
}
