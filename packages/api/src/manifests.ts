// Manifests that a request gives, or leaves to the rack's profile.

import { status } from "@grpc/grpc-js";
import type { Vault } from "@signalbox/bus";
import { BadManifest, fetchManifest, type Manifest, ManifestUnavailable, parseManifest } from "@signalbox/manifest";
import { firmwareTokenPath, type ManifestRef } from "@signalbox/model";
import { RpcError } from "@signalbox/proto/grpc";
import type { RackProfile } from "@signalbox/service/settings";
import { findManifestDigests, type Queryable, readManifest, storeManifest } from "@signalbox/store";
import { noteManifest } from "./audit/notes.ts";
import { failedPrecondition, invalid, notFound, quoted } from "./refusals.ts";

/** What RMS needs to fetch an update's files. */
export interface Download {
  manifest: Manifest;
  accessToken?: string;
}

export function givenManifest(field: string, text: string): Manifest {
  try {
    return noteManifest(parseManifest(text));
  } catch (error) {
    throw error instanceof BadManifest ? invalid(field, error.message) : error;
  }
}

export async function namedManifest(db: Queryable, field: string, digits: string): Promise<Manifest> {
  if (!/^[\da-f]{12,64}$/i.test(digits))
    throw invalid(field, "must be the first 12 to 64 digits of a manifest's digest");
  const [digest, another] = await findManifestDigests(db, digits.toLowerCase(), 2);
  if (!digest) throw notFound(`no manifest is stored under the digest ${digits}`);
  if (another) throw invalid(field, "fits several manifests; give more of its digits");
  return givenManifest(field, await readManifest(db, digest));
}

/** The token for the profile's own manifest, if it names one. */
export async function profileToken(vault: Vault, profile: RackProfile | null): Promise<string | undefined> {
  const name = profile?.firmware_object?.access_token_credential;
  if (!name) return undefined;
  const token = (await vault.read(firmwareTokenPath(name)))?.password;
  if (token) return token;
  throw failedPrecondition(
    "incomplete",
    `the rack's profile names the firmware token ${quoted(name)}, which has not been stored`,
  );
}

export async function profileManifest(profile: RackProfile | null): Promise<Manifest> {
  if (!profile?.firmware_object)
    throw failedPrecondition("incomplete", "no manifest was given, and the rack's profile has no firmware_object");
  try {
    return noteManifest(await fetchManifest(profile.firmware_object));
  } catch (error) {
    if (error instanceof ManifestUnavailable) throw new RpcError(status.UNAVAILABLE, error.message);
    throw error instanceof BadManifest ? failedPrecondition("badManifest", error.message) : error;
  }
}

/** For a manifest that is well formed, and may still lack what these switches need. */
export function installable<Wanted>(read: () => Wanted): Wanted {
  try {
    return read();
  } catch (error) {
    throw error instanceof BadManifest ? failedPrecondition("badManifest", error.message) : error;
  }
}

export async function manifestRef(db: Queryable, { text, label, name }: Manifest): Promise<ManifestRef> {
  return { digest: await storeManifest(db, text), label, name };
}
