// Groups switches by their versions, or by how they differ from a manifest. Pure.
import { byComponent, familyOf, foldVersions } from "@signalbox/model";
import type { SwitchVersions } from "@signalbox/proto/api";
import { arrow, componentsText, UNKNOWN } from "./describe.ts";

export interface VersionGroup {
  component: string;
  /** Undefined for the switches on which it is unknown. */
  version: string | undefined;
  switchNames: string[];
  /** Of the oldest reading among them. */
  oldestAt: Date | undefined;
}

const bySize = (a: { switchNames: string[] }, b: { switchNames: string[] }): number =>
  b.switchNames.length - a.switchNames.length;

/** By component, and then with the commonest version first. */
export function groupByVersion(switches: readonly SwitchVersions[]): VersionGroup[] {
  const folded = switches.map(({ switchName, versions }) => {
    const parts = versions?.components ?? [];
    return {
      switchName,
      parts,
      own: foldVersions(Object.fromEntries(parts.map((one) => [one.component, one.version ?? null]))),
    };
  });
  // A part for which no switch has ever given a version would only be noise.
  const seen = folded.flatMap(({ parts }) => parts.filter((one) => one.version ?? one.outdated));
  const components = new Set(["NVOS", "BMC", "BIOS", ...seen.map(({ component }) => familyOf(component))]);
  return [...components].sort(byComponent).flatMap((component) =>
    [...Map.groupBy(folded, ({ own }) => own.get(component))]
      .map(([version, same]) => {
        const times = same.flatMap(({ parts }) =>
          parts.flatMap((one) => (one.version && familyOf(one.component) === component ? Number(one.observedAt) : [])),
        );
        const oldestAt = times.length > 0 ? new Date(times.reduce((a, b) => Math.min(a, b))) : undefined;
        return { component, version, switchNames: same.map(({ switchName }) => switchName), oldestAt };
      })
      .sort((a, b) => Number(!a.version) - Number(!b.version) || bySize(a, b)),
  );
}

export interface MatchGroup {
  match: string;
  switchNames: string[];
  detail: string;
}

function detailOf({ comparison }: SwitchVersions): string {
  const { components = [] } = comparison ?? {};
  if (components.length === 0) return "the manifest has nothing for such a switch";
  const differing = components.filter(({ match }) => match === "differs");
  const unknown = components.filter(({ match }) => match === UNKNOWN);
  return componentsText([
    ...differing.map(({ component, observed, wanted }): [string, string] => [component, arrow(observed, wanted)]),
    ...unknown.map(({ component, reason }): [string, string] => [
      component,
      reason === "unread" ? "not read" : "cannot be compared",
    ]),
  ]);
}

export const MATCHES = ["differs", UNKNOWN, "matches"];

/** Those that differ come first. */
export function groupByMatch(switches: readonly SwitchVersions[]): MatchGroup[] {
  const rows = switches.map((one) => ({
    match: one.comparison?.match ?? UNKNOWN,
    name: one.switchName,
    detail: detailOf(one),
  }));
  return [...Map.groupBy(rows, ({ match, detail }) => `${match} ${detail}`).values()]
    .map((same) => {
      const { match, detail } = same[0] as (typeof rows)[number];
      return { match, switchNames: same.map(({ name }) => name), detail };
    })
    .sort((a, b) => MATCHES.indexOf(a.match) - MATCHES.indexOf(b.match) || bySize(a, b));
}
