// What the two routes of a firmware update, and the two APIs, have in common.

import { profileOf } from "@signalbox/service/settings";
import type { EndpointRecord } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readPlain } from "../fields.ts";
import { type Download, profileManifest, profileToken } from "../manifests.ts";
import { failedPrecondition, invalid } from "../refusals.ts";
import { requireSeenManifest } from "../requests/expected.ts";
import type { FirmwareIntent, ManifestSource } from "./intent.ts";

const MAX_BUNDLE_NAME = 256;

export function readBundle(field: string, bundle: string, accessToken: string | undefined): { bundle: string } {
  if (accessToken) throw invalid("access_token", "is only for a manifest, and this backend takes a bundle's name");
  if (bundle.trim() === "" || bundle.length > MAX_BUNDLE_NAME || bundle.trim().startsWith("{")) {
    throw invalid(field, "must be the name of one of the backend's bundles");
  }
  return { bundle: readPlain(field, bundle) };
}

/** The profile's token is for the profile's manifest, and is never sent along with another. */
export async function downloadFor(
  { settings, vault }: ApiContext,
  { manifest, field, accessToken, expected }: ManifestSource,
  endpoints: EndpointRecord[],
): Promise<Download> {
  if (manifest) return { manifest, accessToken };
  const racks = new Set(endpoints.map(({ record, expected }) => record?.rackId ?? expected.rackId));
  if (racks.size !== 1 || racks.has(null)) {
    throw failedPrecondition(
      "incomplete",
      `without a ${field} the switches must be in one rack, whose profile gives the manifest`,
    );
  }
  const profile = profileOf(settings, endpoints[0]?.rackProfileId ?? null);
  const fetched = await profileManifest(profile);
  requireSeenManifest(expected, fetched);
  return { manifest: fetched, accessToken: accessToken ?? (await profileToken(vault, profile)) };
}

export function describeUpdate({ components }: FirmwareIntent, version: string): string {
  return `flash ${components.join(", ") || "all firmware"} from ${version}`;
}
