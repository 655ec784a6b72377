import { PROGRAM } from "../kit/invocation.ts";
import { details, print, printJson } from "../kit/output.ts";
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

export async function status({ options, api }: Session): Promise<void> {
  const site = await (await api()).switches.getSiteStatus({});
  if (options.json) return printJson(site);
  print(
    details({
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
    }),
  );
}
