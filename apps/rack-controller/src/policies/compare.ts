// A rack's switches against what a policy wants of them. Pure.
import { compareVersions, type Match, type VersionMap, type WantedVersion } from "@signalbox/model";

export interface ReadSwitch {
  name: string;
  versions: VersionMap;
}

const MOST_SHOWN = 3;

/** One switch that differs settles it. A match needs every switch, so one that has not appeared makes it unknown. */
export function compareRack(
  switches: ReadSwitch[],
  missing: string[],
  wanted: WantedVersion[],
): { match: Match; detail: string } {
  const compared = switches.map(({ name, versions }) => ({ name, ...compareVersions(versions, wanted) }));
  for (const match of ["differs", "unknown"] as const) {
    const alike = compared.filter((one) => one.match === match);
    const [first] = alike;
    if (!first) continue;
    const parts = first.components
      .filter((one) => one.match === match)
      .map(({ component, observed, wanted, reason }) => {
        if (match === "differs") return `${component} is ${observed}, not ${wanted}`;
        return reason === "unread" ? `${component} has not been read` : `no reading can settle ${component}`;
      });
    const shown = [...parts.slice(0, MOST_SHOWN), ...(parts.length > MOST_SHOWN ? ["and more"] : [])];
    const which = alike.length === 1 ? first.name : `${alike.length} of ${switches.length} switches`;
    return { match, detail: `${shown.join("; ") || "the manifest gives no version"} (${which})` };
  }
  if (missing.length === 0 && switches.length > 0) return { match: "matches", detail: "" };
  return { match: "unknown", detail: `${missing[0] ?? "a switch"} has not appeared` };
}
