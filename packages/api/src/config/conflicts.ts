// What one request may not declare beside what is stored. Pure.
import type { Declaration, ResourceRecord } from "@signalbox/model";
import type { ResourceProblem } from "@signalbox/proto/api";
import { KINDS, type KindName } from "@signalbox/resources";
import { MAX_PROBLEMS, ownerTitle, type WantedDeclaration, type WantedResource, type Wants } from "./documents.ts";

export const identity = (bmcMac: string, { kind, name }: { kind: string; name: string }): string =>
  `${bmcMac} ${kind} ${name}`;

/** Two resources that manage the same thing would undo each other's work for ever. One problem for each document. */
export function resourceConflicts(wanted: WantedResource[], stored: ResourceRecord[]): ResourceProblem[] {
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

export function repeatedDeclarations(wanted: WantedDeclaration[]): ResourceProblem[] {
  return [...Map.groupBy(wanted, ({ id }) => id).values()].flatMap(([first, ...others]) =>
    others.map(({ document, kind, name }) => ({
      document,
      path: [],
      message: `${kind}/${name} is also declared at ${first?.origin}; give one of them another name`,
    })),
  );
}

/** Two pipelines would otherwise take it from each other with every run. One problem for each document. */
export function foreignMembers(
  wants: Wants,
  stored: { resources: ResourceRecord[]; declarations: Declaration[] },
  applySet: string | undefined,
): ResourceProblem[] {
  if (applySet === undefined) return [];
  const sets = new Map([
    ...stored.resources.map((one) => [identity(one.bmcMac, one), one.applySet] as const),
    ...stored.declarations.map((one) => [one.id, one.applySet] as const),
  ]);
  const problems = new Map<number, ResourceProblem>();
  for (const one of [...wants.declarations, ...wants.resources]) {
    const { document, kind, name } = one;
    const other = sets.get("owner" in one ? identity(one.owner.bmcMac, one) : one.id);
    if (!other || other === applySet || problems.has(document)) continue;
    const what = `${kind}/${name}${"owner" in one ? ` of ${ownerTitle(one.owner)}` : ""}`;
    problems.set(document, {
      document,
      path: [],
      message: `${what} belongs to the set ${other}; remove it there first`,
    });
  }
  return [...problems.values()];
}
