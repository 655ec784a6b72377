// What becomes of a waiting rack when its rollout looks at it (X44). Pure.
import { currentVersions, type ObservedVersions, type VersionMap, wantedBy } from "@signalbox/model";
import { isAtManifest, type Standing } from "@signalbox/rollouts";
import type { RackSnapshot, RolloutRack, VersionsRecord } from "@signalbox/store";

/** After this, what has not been read is unknown. */
const READING_TIMEOUT_MS = 60_000;
/** A match that is older than this is confirmed before it keeps a rack from its update. */
const FRESH_MS = 5 * 60_000;

export interface TurnFacts {
  row: Pick<RolloutRack, "plan" | "wave" | "askedAt">;
  rack: Pick<RackSnapshot, "record" | "members" | "now">;
  standing: Standing | undefined;
  read: ReadonlyMap<string, VersionsRecord>;
  skipsCurrent: boolean;
}

/** `ask` has its versions read, and `reading` waits for them. `enlist` puts a rack of wave 0 in the waves. */
export type Turn = "fail" | "wait" | "ask" | "reading" | "current" | "enlist" | "drain" | "start";

/** Only what a reading that began at or after this time has found. */
export function versionsSince(observed: ObservedVersions = {}, since: Date): VersionMap {
  const all = Object.entries(currentVersions(observed));
  return Object.fromEntries(
    all.map(([name, version]) => [name, new Date(observed[name]?.at ?? 0) >= since ? version : null]),
  );
}

function readingTurn({ row: { plan, askedAt }, rack, read, skipsCurrent }: TurnFacts): Turn | undefined {
  if (!wantedBy(plan)) return undefined;
  if (!askedAt) return "ask";
  const ageMs = rack.now.getTime() - askedAt.getTime();
  const isAnswered = rack.members.every(({ id }) => (read.get(id)?.askedAt ?? 0) >= askedAt);
  if (!isAnswered && ageMs < READING_TIMEOUT_MS) return "reading";
  if (!skipsCurrent) return undefined;
  const fresh = rack.members.map(({ id }) => versionsSince(read.get(id)?.observed, askedAt));
  if (!isAtManifest(rack, plan, fresh)) return undefined;
  return ageMs > FRESH_MS ? "ask" : "current";
}

export function turnOf(facts: TurnFacts): Turn {
  const reason = facts.standing?.reason;
  if (facts.row.wave === 0) return readingTurn(facts) ?? "enlist";
  if (reason === "unavailable") return "fail";
  if (reason === "busy" || reason === "paused") return "wait";
  return readingTurn(facts) ?? (reason === "held" ? "drain" : "start");
}
