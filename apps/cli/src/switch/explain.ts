import { type Client, listExpectedSwitches } from "@signalbox/client";
import { type ExplainSwitchResponse, SwitchFilter } from "@signalbox/proto/api";
import { details, note, print, printJson } from "../kit/output.ts";
import { matchingSwitches } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { operationState } from "../kit/waiting.ts";
import { explanationDetails } from "./describe.ts";

/** When more than this many are in trouble, they share a cause, and a list serves better. */
const MAX_UNNAMED = 20;

type Explained = ExplainSwitchResponse & { name: string };

function lines({ name, switch: found, explanation, openOperations }: Explained): string[] {
  return details({
    Switch: found ? `${found.name} (${found.id})` : name,
    State: found?.state ?? "expected, but not found yet",
    ...explanationDetails(explanation),
    "Open operations": openOperations.map((each) => `${each.id} (${each.kind}, ${operationState(each)})`).join(", "),
  });
}

async function inTrouble(client: Client): Promise<string[]> {
  const [stuck, missing] = await Promise.all([
    matchingSwitches(client, SwitchFilter.fromPartial({ needsAttention: true })),
    Array.fromAsync(listExpectedSwitches(client, { onlyMissing: true })),
  ]);
  return [...stuck.map(({ id }) => id), ...missing.filter(({ problem }) => problem).map(({ bmcMac }) => bmcMac)];
}

export async function explain({ args, options, api }: Session): Promise<void> {
  const client = await api();
  const all = args.length > 0 ? args : await inTrouble(client);
  const names = args.length > 0 || options.json ? all : all.slice(0, MAX_UNNAMED);
  const answers: Explained[] = [];
  for (const name of names) answers.push({ name, ...(await client.switches.explainSwitch({ switch: name })) });

  if (options.json) return printJson(args.length === 1 ? answers[0] : answers);
  if (answers.length === 0) return print("No switch needs attention.");
  print(answers.flatMap((answer) => ["", ...lines(answer)]).slice(1));
  if (names.length < all.length) {
    note(`${all.length - names.length} more: see "switch list --attention" and "expected list --missing".`);
  }
}
