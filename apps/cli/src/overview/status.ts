import type { OutageCode } from "@signalbox/model";
import type { Dependency, GetSiteStatusResponse } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { PROGRAM } from "../kit/invocation.ts";
import { type Details, details, print, printJson } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { count } from "../kit/text.ts";

function largestFirst(counts: Record<string, number>): string {
  const present = Object.entries(counts).filter(([, amount]) => amount > 0);
  return present
    .sort(([, a], [, b]) => b - a)
    .map(([name, amount]) => `${amount} ${name}`)
    .join(", ");
}

const withCommand = (amount: number, command: string): string =>
  amount > 0 ? `${amount} (${PROGRAM} ${command})` : "0";

function siteDetails(site: GetSiteStatusResponse): Details {
  return {
    Site: site.sitename,
    Backend: site.backend || "none",
    Expected: `${count(site.expectedSwitches, "switch")}, ${count(site.expectedRacks, "rack")}`,
    Found: `${count(site.switches, "switch")}, ${site.usable} usable`,
    States: largestFirst(site.states),
    Phases: largestFirst(site.phases),
    Racks: largestFirst(site.rackStates),
    Missing: withCommand(site.missingSwitches, "expected list --missing"),
    "Need attention": withCommand(site.needsAttention, "explain"),
    Paused: withCommand(site.paused, "switch list --paused"),
    "Open operations": withCommand(site.openOperations, "operation list --open"),
  };
}

function dependencyLines(dependencies: Dependency[]): string[] {
  return dependencies
    .filter(({ state }) => state === "failing")
    .flatMap(({ name, code, message, advice }) => [
      "",
      `${name} is failing (${code}): ${message}`,
      `  Cure: ${advice}`,
    ]);
}

function summary(dependencies: Dependency[]): string {
  const unwell = dependencies.filter(({ state }) => state !== "ok");
  return unwell.map(({ name, state }) => `${name} ${state}`).join(", ") || "all ok";
}

/** With these, asking for the counts would only delay the answer. */
const UNREADABLE: (string | undefined)[] = ["databaseUnreachable", "databaseSilent"] satisfies OutageCode[];

export async function status({ options, api }: Session): Promise<void> {
  const client = await api();
  const { dependencies } = await client.dependencies.checkDependencies({});
  const outage = dependencies.find(({ name }) => name === "postgres")?.code;
  const site = UNREADABLE.includes(outage)
    ? undefined
    : await client.switches.getSiteStatus({}).catch((error: unknown) => {
        if (!outage) throw error;
      });

  if (options.json) printJson({ ...site, dependencies });
  else {
    const overview = details({ ...(site && siteDetails(site)), Dependencies: summary(dependencies) });
    print([...overview, ...dependencyLines(dependencies)]);
  }
  if (!site) throw new CliError("the site's switches and racks cannot be counted without the database");
}
