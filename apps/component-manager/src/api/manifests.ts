// Manifests that a request gives, or leaves to the rack's profile.
import { status } from "@grpc/grpc-js";
import { BadManifest, fetchManifest, type Manifest, ManifestUnavailable, parseManifest } from "@signalbox/manifest";
import { RpcError } from "@signalbox/proto/grpc";
import type { RackProfile } from "@signalbox/service/settings";
import { failedPrecondition, invalid } from "./refusals.ts";

export function givenManifest(field: string, text: string): Manifest {
  try {
    return parseManifest(text);
  } catch (error) {
    throw error instanceof BadManifest ? invalid(field, error.message) : error;
  }
}

export async function profileManifest(profile: RackProfile | null): Promise<Manifest> {
  if (!profile?.firmware_object)
    throw failedPrecondition("no manifest was given, and the rack's profile has no firmware_object");
  try {
    return await fetchManifest(profile.firmware_object);
  } catch (error) {
    if (error instanceof ManifestUnavailable) throw new RpcError(status.UNAVAILABLE, error.message);
    throw error instanceof BadManifest ? failedPrecondition(error.message) : error;
  }
}
