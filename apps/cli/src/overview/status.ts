import type { Dependency, GetAttentionResponse, GetSiteStatusResponse } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { PROGRAM } from "../kit/invocation.ts";
import { type Details, details, print, printJson } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { count } from "../kit/text.ts";
import { attentionTotals, groupLine, shownGroups, WHERE_TO_LOOK } from "./attention.ts";

function largestFirst(counts: Record<string, number>): string {
  const present = Object.entries(counts).filter(([, amount]) => amount > 0);
  return present
    .sort(([, a], [, b]) => b - a)
    .map(([name, amount]) => `${amount} ${name}`)
    .join(", ");
}

const withCommand = (amount: number, command: string): string =>
  amount > 0 ? `${amount} (${PROGRAM} ${command})` : "0";

function siteDetails(site: GetSiteStatusResponse, attention: GetAttentionResponse): Details {
  const { switches, racks, siteProblems } = attention;
  const total = switches + racks + siteProblems;
  return {
    Site: site.sitename,
    Backend: site.backend || "none",
    Expected: `${count(site.expectedSwitches, "switch")}, ${count(site.expectedRacks, "rack")}`,
    Found: `${count(site.switches, "switch")}, ${site.usable} usable`,
    States: largestFirst(site.states),
    Phases: largestFirst(site.phases),
    Racks: largestFirst({ ...site.rackStates, retired: site.retiredRacks }),
    Missing: withCommand(site.missingSwitches, "expected list --missing"),
    "Need attention": total > 0 ? `${total} (${attentionTotals(attention)}; ${PROGRAM} explain)` : "0",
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

function attentionLines(attention: GetAttentionResponse): string[] {
  const { groups, leftOut } = shownGroups(attention);
  // A dependency has lines of its own, with its cure.
  const lines = groups.filter(({ cause }) => cause !== "dependency").map(groupLine);
  if (leftOut > 0) lines.push(`${leftOut} more: ${WHERE_TO_LOOK}`);
  return lines.length > 0 ? ["", ...lines] : [];
}

function summary(dependencies: Dependency[]): string {
  const unwell = dependencies.filter(({ state }) => state !== "ok");
  return unwell.map(({ name, state }) => `${name} ${state}`).join(", ") || "all ok";
}

export async function status({ options, api }: Session): Promise<void> {
  const client = await api();
  const [{ dependencies }, attention] = await Promise.all([
    client.dependencies.checkDependencies({}),
    client.attention.getAttention({}),
  ]);
  const site = attention.incomplete ? undefined : await client.switches.getSiteStatus({});

  if (options.json) printJson({ ...site, attention, dependencies });
  else {
    const overview = details({ ...(site && siteDetails(site, attention)), Dependencies: summary(dependencies) });
    print([...overview, ...attentionLines(attention), ...dependencyLines(dependencies)]);
  }
  if (!site) throw new CliError("the site's switches and racks cannot be counted without the database");
}
