import { listVersions } from "@signalbox/client";
import type { ManifestInfo, SwitchVersions } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { PROGRAM } from "../kit/invocation.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { details, note, print, printJson, table } from "../kit/output.ts";
import { filterOf, NO_MATCH } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { age, count, naturalOrder } from "../kit/text.ts";
import { POLICY_COLUMNS, policiesOver } from "../policy/policies.ts";
import { readManifest } from "../rack/work.ts";
import { csvLines } from "./csv.ts";
import { manifestText, namesText, UNKNOWN } from "./describe.ts";
import { groupByMatch, groupByVersion, MATCHES, type VersionGroup } from "./fleet.ts";

/** These keep the answer on one screen, however mixed the fleet is. */
const MAX_VERSIONS = 4;
const MAX_DIFFERENCES = 20;
const NAMES = 3;

/** The rarest versions of a component become one row. */
function abridged(groups: VersionGroup[]): VersionGroup[] {
  const known = groups.filter(({ version }) => version);
  if (known.length <= MAX_VERSIONS) return groups;
  const rest = known.slice(MAX_VERSIONS - 1);
  const others = {
    ...(rest.toSorted((a, b) => Number(a.oldestAt) - Number(b.oldestAt))[0] as VersionGroup),
    version: `(${rest.length} others)`,
    switchNames: rest.flatMap(({ switchNames }) => switchNames),
  };
  return [...known.slice(0, MAX_VERSIONS - 1), others, ...groups.slice(known.length)];
}

function fleetLines(switches: SwitchVersions[]): string[] {
  const byComponent = Map.groupBy(groupByVersion(switches), ({ component }) => component);
  return table([...byComponent.values()].flatMap(abridged), {
    COMPONENT: ({ component }) => component,
    VERSION: ({ version }) => version ?? UNKNOWN,
    SWITCHES: ({ switchNames }) => switchNames.length,
    OLDEST: ({ oldestAt }) => age(oldestAt),
    WHICH: ({ switchNames: names }) =>
      names.length > 1 && names.length === switches.length ? "all" : namesText(names, NAMES),
  });
}

function driftLines(switches: SwitchVersions[], manifest: ManifestInfo): string[] {
  const groups = groupByMatch(switches);
  const totals = MATCHES.map((match) => switches.filter(({ comparison }) => comparison?.match === match).length);
  const hidden = groups.length - MAX_DIFFERENCES;
  return [
    ...details({ Manifest: manifestText(manifest), Match: totals[2], Differ: totals[0], Unknown: totals[1] }),
    "",
    ...table(groups.slice(0, MAX_DIFFERENCES), {
      RESULT: ({ match }) => match,
      SWITCHES: ({ switchNames }) => switchNames.length,
      WHICH: ({ switchNames }) => namesText(switchNames, switchNames.length > NAMES ? 1 : NAMES),
      DETAIL: ({ detail }) => detail,
    }),
    ...(hidden > 0
      ? [`There ${hidden > 1 ? "are" : "is"} ${count(hidden, "more group")}; --csv and --json have every switch.`]
      : []),
  ];
}

function noteProblems(switches: SwitchVersions[]): void {
  const troubled = switches.filter(({ versions }) => versions?.problem);
  const [first] = troubled;
  if (!first) return;
  note([
    `The last reading of ${count(troubled.length, "switch")} fell short. ${first.switchName}: ${first.versions?.problem}`,
    `To read one again: ${PROGRAM} switch refresh SWITCH`,
  ]);
}

export async function versions(
  session: Session<SelectionOptions & { manifest?: string; profile?: string; csv?: boolean }>,
): Promise<void> {
  const { options, args } = session;
  if (options.csv && options.json) throw new CliError("give either --csv or --json");
  const filter = filterOf(session);
  const text = options.manifest && (await readManifest(options.manifest));
  const pages = await Array.fromAsync(listVersions(await session.api(), filter, text, options.profile));
  const compare = naturalOrder();
  const switches = pages
    .flatMap((page) => page.switches)
    .sort((a, b) => compare(a.rackId, b.rackId) || compare(a.switchName, b.switchName));
  const manifest = pages[0]?.manifest;
  // A mistyped rack must not read as one in which nothing differs.
  if (switches.length === 0 && (args.length > 0 || options.rack || options.selector || options.state))
    throw new CliError(NO_MATCH);

  if (options.csv) return print(csvLines(switches, manifest));
  const policies = manifest
    ? []
    : await policiesOver(await session.api(), new Set(switches.map(({ rackId }) => rackId)));
  if (options.json) return printJson({ manifest, groups: groupByVersion(switches), switches, policies });
  if (switches.length === 0) return note("There are no switches.");
  print(manifest ? driftLines(switches, manifest) : fleetLines(switches));
  if (policies.length > 0) print(["", ...table(policies, POLICY_COLUMNS)]);
  noteProblems(switches);
}
