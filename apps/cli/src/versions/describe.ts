// Versions, and changes of them, in few words.
import type { ManifestInfo, ObservedVersions, UpdateGroup, UpdateReport, VersionChange } from "@signalbox/proto/api";
import { details, table } from "../kit/output.ts";
import { age, naturalOrder, someOf } from "../kit/text.ts";

export const UNKNOWN = "unknown";
const SHORT_DIGEST = 12;

export function manifestText({ name, digest }: ManifestInfo): string {
  return `${name} (sha256 ${digest.slice(0, SHORT_DIGEST)})`;
}

export function namesText(names: readonly string[], most = 1): string {
  return someOf(names.toSorted(naturalOrder()), most);
}

/** A CPLD's version begins with its part number, which an update leaves as it is. */
export function arrow(from: string | undefined, to: string): string {
  const part = /^[^_]+_(?=REV)/.exec(to)?.[0];
  const short = (version: string): string => (part && from?.startsWith(part) ? version.slice(part.length) : version);
  return `${short(from ?? UNKNOWN)} -> ${short(to)}`;
}

/** Components of which the same is said are named together, and CPLD1 and CPLD2 become CPLD1/2. */
export function componentsText(said: [component: string, text: string][]): string {
  return [...Map.groupBy(said, ([, text]) => text)]
    .map(
      ([text, same]) =>
        `${same
          .map(([component]) => component)
          .join("/")
          .replaceAll("/CPLD", "/")} ${text}`,
    )
    .join("; ");
}

function changeText({ from, to, observed, match }: VersionChange): string {
  const change = from?.toLowerCase() === to.toLowerCase() ? "unchanged" : arrow(from, to);
  if (match === "differs") return observed === from ? `${change}, but did not change` : `${change}, but is ${observed}`;
  return match === UNKNOWN ? `${change}, unverified` : change;
}

function groupText({ changes }: UpdateGroup): string {
  const said = changes.map((change): [string, string] => [change.component, changeText(change)]);
  const isIdle = ([, text]: [string, string]): number => Number(text === "unchanged");
  return (
    componentsText(said.sort((a, b) => isIdle(a) - isIdle(b))) || "the backend does not say which versions it installs"
  );
}

/** The lines for the reports of one request, with a row for each group of switches that fare alike. */
export function updateLines(given: readonly (UpdateReport | undefined)[]): string[] {
  const reports = given.filter((report) => report !== undefined);
  if (reports.length === 0) return [];
  const alike = Map.groupBy(
    reports.flatMap(({ groups }) => groups),
    (group) => `${group.result} ${groupText(group)}`,
  );
  const rows = [...alike.values()]
    .map((same) => ({ ...(same[0] as UpdateGroup), switchNames: same.flatMap(({ switchNames }) => switchNames) }))
    .sort((a, b) => b.switchNames.length - a.switchNames.length);
  const source = details({
    Manifest: [...new Set(reports.flatMap(({ manifests }) => manifests.map(manifestText)))].join(", "),
    Bundle: reports[0]?.bundle,
  });
  const groups = table(rows, {
    SWITCHES: ({ switchNames, result }) => namesText(switchNames, result === "differs" ? 10 : 1),
    RESULT: ({ result }) => result,
    VERSIONS: groupText,
  });
  return ["", ...source, ...(rows.length > 0 ? groups : [])];
}

/** For one switch. */
export function observedLines({ components = [], problem = "" }: Partial<ObservedVersions> = {}): string[] {
  const rows = table(components, {
    COMPONENT: ({ component }) => component,
    VERSION: ({ version, outdated }) => version ?? (outdated ? `${UNKNOWN} (${outdated} before its update)` : UNKNOWN),
    READ: ({ observedAt }) => `${age(observedAt)} ago`,
    SOURCE: ({ source }) => source,
  });
  const note = problem ? `not all could be read: ${problem}` : components.length === 0 ? "not read yet" : "";
  return ["", ...details({ Versions: note }), ...(components.length > 0 ? rows : [])];
}
