// What a rollout keeps of its own progress, and of each of its racks (X44).
import type { ManifestRef } from "./cycle.ts";
import type { VersionMap } from "./versions.ts";

export const UPDATE_PARTS = ["firmware", "nvos"] as const;
export type UpdatePart = (typeof UPDATE_PARTS)[number];

export interface AppliedManifest {
  manifest: ManifestRef;
  /** Where the vault keeps the token for its downloads, if that has a name. */
  tokenPath?: string;
  /** Its token came with the request, and is gone. */
  needsToken?: true;
  /** No cycle is known to have applied it. It only matches the versions that were read. */
  isInferred?: true;
}

/** A rack before a rollout touched it. Until its turn comes, only `manifests` is there, as a forecast. */
export interface RackBefore {
  manifests: Partial<Record<UpdatePart, AppliedManifest>>;
  /** The digests that were on record as its last applied, even if its versions contradicted them. */
  recorded?: string[];
  /** One for each set of switches that ran the same. */
  versions?: VersionMap[];
  /** The alerts of the rack and its switches, each as its owner and its probe. */
  alerts?: string[];
}

/** Why a rack of a rollout waits, was skipped, or failed. These are part of the public API. */
export type RackReason =
  | "held"
  | "paused"
  | "busy"
  | "reading"
  | "current"
  | "unavailable"
  | "stopped"
  | "cancelled"
  | "cycleFailed"
  | "checkFailed";

export interface RolloutPause {
  by: string;
  at: string;
  reason: string;
}

/** Why a rollout starts no more racks until a person resumes it. */
export interface RolloutStop {
  code: "failures" | "check";
  message: string;
  at: string;
}

export interface RolloutWait {
  code: "pause" | "window" | "siteLimit" | "racks" | "readings" | "soak" | "check";
  message: string;
  since: string;
  /** Where the end is known. */
  until?: string;
}
