// Racks together with the answer to whether they need attention.
import { type Attention, attentionOf, lostSwitches, type SourceAlert, versionTime } from "@signalbox/model";
import { type RackView, readRackFacts } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { findRackIds, type RackCriteria } from "../storage/racks.ts";

type Context = Pick<ApiContext, "db" | "settings">;

export interface Judgement {
  attention: Attention | undefined;
  alerts: SourceAlert[];
  /** How many switches its profile asks for. */
  wanted: number;
  /** The names of the switches that it has lost and has had no replacement for. */
  lost: string[];
  /** What a policy that needs a person has found. */
  policyDetail?: string;
}

export async function judgeRacks<Rack extends RackView>(
  { db, settings }: Context,
  racks: Rack[],
): Promise<(Rack & Judgement)[]> {
  const ids = racks.map(({ record }) => record.id);
  const byId = new Map((await readRackFacts(db, settings, ids)).map(({ id, facts }) => [id, facts]));
  return racks.map((rack) => {
    const { id, state, stateVersion, slaEndsAt, pause, failureCode } = rack.record;
    const facts = byId.get(id);
    if (!facts) return { ...rack, attention: undefined, alerts: [], wanted: 0, lost: [] };
    // The rack may have moved on between the two reads, and the answer must be about the record that is shown.
    const shown = { ...facts, state, stateSince: versionTime(stateVersion), slaEndsAt, pause, failureCode };
    const { alerts, wanted } = facts;
    return {
      ...rack,
      attention: attentionOf(shown),
      alerts,
      wanted: wanted ?? 0,
      lost: lostSwitches(facts),
      policyDetail: facts.policy?.detail,
    };
  });
}

/** As `findRackIds`, for a filter that may ask for attention. */
export async function selectRackIds(
  { db, settings }: Context,
  { needsAttention, ...criteria }: RackSelection,
  limit?: number,
): Promise<string[]> {
  if (!needsAttention) return findRackIds(db, criteria, limit);
  const troubled = (await readRackFacts(db, settings, criteria.ids)).filter(({ facts }) => attentionOf(facts));
  return findRackIds(db, { ...criteria, ids: troubled.map(({ id }) => id) }, limit);
}

export interface RackSelection extends RackCriteria {
  needsAttention?: boolean;
}
