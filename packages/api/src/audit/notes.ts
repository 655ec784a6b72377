// What a handler knows of its call that neither request nor response says. Outside an audited call, a note is dropped.
import { AsyncLocalStorage } from "node:async_hooks";
import type { ManifestIdentity } from "@signalbox/manifest";
import type { Named } from "./named.ts";

export interface Notes {
  targets: Partial<Named>[];
  /** By digest. */
  manifests: Map<string, ManifestIdentity>;
}

const current = new AsyncLocalStorage<Notes>();

export function takingNotes<Result>(notes: Notes, handle: () => Result): Result {
  return current.run(notes, handle);
}

/** Says what the call has really come to. If it succeeds, its notes take the place of whatever its request names. */
export function noteTargets(targets: Partial<Named>): void {
  current.getStore()?.targets.push(targets);
}

export function noteManifest<Manifest extends ManifestIdentity>(manifest: Manifest): Manifest {
  current.getStore()?.manifests.set(manifest.digest, { name: manifest.name, digest: manifest.digest });
  return manifest;
}
