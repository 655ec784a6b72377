// How the stored resources must change to be the wanted ones. Pure.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { findCondition, formatMicros, type ResourceRecord } from "@signalbox/model";
import type { ResourceProblem } from "@signalbox/proto/api";
import { KINDS, type KindName } from "@signalbox/resources";
import type { DeclaredResource } from "../storage/resources.ts";
import { fieldChanges, type SingleChange } from "./changes.ts";
import { MAX_PROBLEMS, ownerTitle, type WantedResource } from "./documents.ts";

export interface Plan {
  changes: SingleChange[];
  create: DeclaredResource[];
  edit: DeclaredResource[];
}

export const identity = (bmcMac: string, { kind, name }: { kind: string; name: string }): string =>
  `${bmcMac} ${kind} ${name}`;

/** Two resources that manage the same thing would undo each other's work for ever. One problem for each document. */
export function conflicts(wanted: WantedResource[], stored: ResourceRecord[]): ResourceProblem[] {
  const problems = new Map<number, ResourceProblem>();
  const report = ({ document }: WantedResource, path: string[], message: string): void => {
    if (!problems.has(document)) problems.set(document, { document, path, message });
  };

  const declared = new Map<string, WantedResource>();
  for (const one of wanted) {
    const earlier = declared.get(identity(one.owner.bmcMac, one));
    if (!earlier) declared.set(identity(one.owner.bmcMac, one), one);
    else {
      const what = `${one.kind}/${one.name} of ${ownerTitle(one.owner)}`;
      report(one, [], `${what} is also declared at ${earlier.origin}; give one of them another name`);
    }
  }

  const managers = new Map<string, string>();
  for (const one of stored) {
    if (declared.has(identity(one.bmcMac, one))) continue;
    for (const thing of KINDS[one.kind as KindName]?.manages(one.spec) ?? [])
      managers.set(`${one.bmcMac} ${one.kind} ${thing}`, one.name);
  }
  for (const one of declared.values()) {
    for (const thing of KINDS[one.kind].manages(one.spec)) {
      const key = `${one.owner.bmcMac} ${one.kind} ${thing}`;
      const other = managers.get(key);
      const path = thing in one.spec ? ["spec", thing] : [];
      if (other === undefined) managers.set(key, one.name);
      else report(one, path, `${one.kind}/${other} already manages ${thing} on ${ownerTitle(one.owner)}`);
    }
  }
  return [...problems.values()].slice(0, MAX_PROBLEMS);
}

/** A pause that an operator made outlasts every document. */
function pauseFor(
  { paused }: WantedResource,
  before: ResourceRecord | undefined,
  by: string,
  now: Date,
): Pick<DeclaredResource, "pause" | "isAnnotated"> {
  if (before?.pause && (!before.isAnnotated || before.pause.reason === paused))
    return { pause: before.pause, isAnnotated: before.isAnnotated };
  if (paused === undefined) return { pause: null, isAnnotated: false };
  return { pause: { by, reason: paused, at: formatMicros(now.getTime() * 1000) }, isAnnotated: true };
}

export function planApply(wanted: WantedResource[], stored: ResourceRecord[], requester: string, now: Date): Plan {
  const byIdentity = new Map(stored.map((one) => [identity(one.bmcMac, one), one]));
  const plan: Plan = { changes: [], create: [], edit: [] };
  for (const one of wanted) {
    const { owner, kind, name, spec } = one;
    const before = byIdentity.get(identity(owner.bmcMac, one));
    const { generation, changedBy, changedAt } =
      before && isDeepStrictEqual(before.spec, spec)
        ? before
        : { generation: (before?.generation ?? 0) + 1, changedBy: requester, changedAt: now };
    const after: DeclaredResource = {
      id: before?.id ?? randomUUID(),
      bmcMac: owner.bmcMac,
      kind,
      name,
      spec,
      generation,
      changedBy,
      changedAt,
      ...pauseFor(one, before, requester, now),
    };
    const fields = fieldChanges(before, after);
    plan.changes.push({
      owner,
      kind,
      name,
      fields,
      action: before ? (fields.length > 0 ? "changed" : "unchanged") : "created",
    });
    // Applying a resource that has failed is how an operator has it tried again at once.
    if (!before) plan.create.push(after);
    else if (fields.length > 0 || findCondition(before.conditions, "Ready")?.status === "False") plan.edit.push(after);
  }
  return plan;
}
