import { type Client, listExpectedSwitches, listRacks } from "@signalbox/client";
import { type ExplainRackResponse, type ExplainSwitchResponse, SwitchFilter } from "@signalbox/proto/api";
import { details, note, print, printJson } from "../kit/output.ts";
import { matchingSwitches } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { explainedRackLines } from "../rack/views.ts";
import { explanationDetails, openOperationsText } from "./describe.ts";

/**
 * When more switches than this are in trouble, they probably share a cause, and a list serves better than explanations.
 */
const MAX_UNNAMED = 20;

type Explained = ExplainSwitchResponse & { name: string };

function lines({ name, switch: found, explanation, openOperations }: Explained): string[] {
  return details({
    Switch: found ? `${found.name} (${found.id})` : name,
    State: found?.state ?? "expected, but not found yet",
    ...explanationDetails(explanation),
    "Open operations": openOperationsText(openOperations),
  });
}

async function inTrouble(client: Client): Promise<string[]> {
  const [stuck, missing] = await Promise.all([
    matchingSwitches(client, SwitchFilter.fromPartial({ needsAttention: true })),
    Array.fromAsync(listExpectedSwitches(client, { onlyMissing: true })),
  ]);
  return [...stuck.map(({ id }) => id), ...missing.filter(({ problem }) => problem).map(({ bmcMac }) => bmcMac)];
}

function racksInTrouble(client: Client): Promise<string[]> {
  return Array.fromAsync(listRacks(client, { needsAttention: true }), ({ id }) => id);
}

export async function explain({ args, options, api }: Session): Promise<void> {
  const client = await api();
  const all = args.length > 0 ? args : await inTrouble(client);
  const names = args.length > 0 || options.json ? all : all.slice(0, MAX_UNNAMED);
  const answers: Explained[] = [];
  for (const name of names) answers.push({ name, ...(await client.switches.explainSwitch({ switch: name })) });

  const allRacks = args.length > 0 ? [] : await racksInTrouble(client);
  const racks: (ExplainRackResponse & { name: string })[] = [];
  for (const name of options.json ? allRacks : allRacks.slice(0, MAX_UNNAMED)) {
    racks.push({ name, ...(await client.racks.explainRack({ rackId: name })) });
  }

  if (options.json) return printJson(args.length === 1 ? answers[0] : [...answers, ...racks]);
  const blocks = [...answers.map(lines), ...racks.map((answer) => explainedRackLines(answer.name, answer))];
  if (blocks.length === 0) return print("No switch or rack needs attention.");
  print(blocks.flatMap((block) => ["", ...block]).slice(1));
  const more = all.length + allRacks.length - blocks.length;
  if (more > 0)
    note(`${more} more: see "switch list --attention", "expected list --missing" and "rack list --state error".`);
}
