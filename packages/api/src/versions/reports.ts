// From what to what an update takes its switches, and whether they got there (X40).
import {
  type Cycle,
  type CyclePlan,
  type DirectPlan,
  type DirectUpdate,
  type ManifestRef,
  newSwitchUpdate,
  type SwitchRecord,
  type SwitchUpdate,
  updateResult,
  type WantedVersion,
  wantedBy,
} from "@signalbox/model";
import type { UpdateGroup, UpdateReport } from "@signalbox/proto/api";
import { type OperationRecord, type Queryable, readCurrentVersions } from "@signalbox/store";

/** One request's work on some switches. */
export interface Update {
  manifests: ManifestRef[];
  bundle?: string;
  wanted: WantedVersion[];
  /** How many checks each switch is to have. */
  parts: number;
  hasEnded: boolean;
  switches: SwitchUpdate[];
}

function groupOf({ wanted, parts, hasEnded }: Update, own: SwitchUpdate): Omit<UpdateGroup, "switchNames"> {
  const checked = Object.values(own.checks).flatMap(({ isFinal, components }) => (isFinal ? components : []));
  const changes = wanted.map(({ component, version }) => {
    const found = checked.find((one) => one.component === component);
    const from = own.before[component];
    return { component, from, to: version, observed: found?.observed ?? undefined, match: found?.match };
  });
  return { result: updateResult(own, parts, hasEnded), changes };
}

/** Undefined where nothing is updated. */
export function updateReport(updates: Update[]): UpdateReport | undefined {
  if (updates.length === 0) return undefined;
  const manifests = updates.flatMap((update) => update.manifests);
  const rows = updates.flatMap((update) =>
    update.switches.map((own) => ({ name: own.name, group: groupOf(update, own) })),
  );
  const alike = Map.groupBy(rows, ({ group }) => JSON.stringify(group));
  return {
    manifests: [...new Map(manifests.map(({ name = "", digest }) => [digest, { name, digest }])).values()],
    bundle: updates[0]?.bundle,
    groups: [...alike.values()].map((same) => ({
      ...(same[0] as (typeof rows)[number]).group,
      switchNames: same.map(({ name }) => name),
    })),
  };
}

export function directUpdate({ manifest, wanted, versions }: DirectUpdate, target?: string, hasEnded = false): Update {
  const source = manifest ? { manifests: [manifest] } : { manifests: [], bundle: target };
  return { ...source, wanted, parts: 1, hasEnded, switches: [versions] };
}

function cycleUpdate(plan: CyclePlan | null, switches: SwitchUpdate[], hasEnded: boolean): Update[] {
  const wanted = plan && wantedBy(plan);
  if (!wanted) return [];
  const manifests = [plan.firmware, plan.nvos].flatMap((part) => part?.manifest ?? []);
  return [{ manifests, wanted, parts: manifests.length, hasEnded, switches }];
}

/** What an operation has stored. A cycle has its switches only once it is about to send its first update. */
export function storedUpdate({ slot, plan, endedAt }: OperationRecord): Update[] {
  // The abandonment of a bring-up is an operation with no plan.
  if (slot === "direct" && plan) {
    const { update, targetVersion } = plan as DirectPlan;
    return update ? [directUpdate(update, targetVersion, endedAt !== null)] : [];
  }
  const cycle = slot === "rack" ? (plan as Cycle | null) : null;
  return cycle ? cycleUpdate(cycle.plan, Object.values(cycle.versions ?? {}), endedAt !== null) : [];
}

export interface PlannedCycle extends Pick<Cycle, "plan" | "scope"> {
  /** Those of the rack. */
  members: Pick<SwitchRecord, "id" | "name">[];
}

/** For each of these cycles that have not begun, by what its switches were last seen to run. */
export async function plannedUpdates(db: Queryable, cycles: PlannedCycle[]): Promise<Update[][]> {
  const planned = cycles.map(({ plan, scope, members }) => {
    const wanted = plan && wantedBy(plan);
    return { plan, wanted: wanted ?? [], members: members.filter(({ id }) => wanted && (scope?.includes(id) ?? true)) };
  });
  const current = await readCurrentVersions(
    db,
    planned.flatMap(({ members }) => members.map(({ id }) => id)),
  );
  return planned.map(({ plan, wanted, members }) =>
    cycleUpdate(
      plan,
      members.map(({ id, name }) => newSwitchUpdate(name, current.get(id) ?? {}, wanted)),
      false,
    ),
  );
}
