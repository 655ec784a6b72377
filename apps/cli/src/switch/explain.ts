import { type Client, listExpectedSwitches, listRacks } from "@signalbox/client";
import { type AttentionGroup, type ExplainSwitchResponse, Explanation, SwitchFilter } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { details, note, print, printJson } from "../kit/output.ts";
import { matchingSwitches } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { groupLine, shownGroups, WHERE_TO_LOOK } from "../overview/attention.ts";
import { explainedRackLines } from "../rack/views.ts";
import { explanationDetails, openOperationsText } from "./describe.ts";

function switchLines(name: string, { switch: found, explanation, openOperations }: ExplainSwitchResponse): string[] {
  return details({
    Switch: found ? `${found.name} (${found.id})` : name,
    Rack: found?.rackId,
    State: found?.state ?? "expected, but not found yet",
    Attention: explanation?.needsOperator ? `${found?.attention ?? "missing"} (${explanation.code})` : "",
    ...explanationDetails(explanation),
    "Open operations": openOperationsText(openOperations),
  });
}

function printBlocks(blocks: string[][]): void {
  print(blocks.flatMap((block) => ["", ...block]).slice(1));
}

/** The group's line, and under it the explanation of its oldest object, which stands for the others. */
async function groupLines(client: Client, group: AttentionGroup): Promise<string[]> {
  const [first] = group.examples;
  const lines = !first
    ? details({ Advice: group.advice })
    : group.kind === "rack"
      ? explainedRackLines(first.id, await client.racks.explainRack({ rackId: first.id }))
      : switchLines(first.name, await client.switches.explainSwitch({ switch: first.id }));
  return [groupLine(group), ...lines.map((line) => `  ${line}`)];
}

/** One entry for each switch, rack and problem of the site. */
async function explainEverything(client: Client, groups: AttentionGroup[]): Promise<object[]> {
  const [found, expected, racks] = await Promise.all([
    matchingSwitches(client, SwitchFilter.fromPartial({ needsAttention: true })),
    Array.fromAsync(listExpectedSwitches(client, { onlyMissing: true })),
    Array.fromAsync(listRacks(client, { needsAttention: true }), ({ id }) => id),
  ]);
  const missing = expected.filter(({ attention }) => attention).map(({ bmcMac }) => bmcMac);
  // An expected rack that has no record is in no list.
  const named = groups.flatMap(({ kind, examples }) => (kind === "rack" ? examples.map(({ id }) => id) : []));
  const entries: object[] = [];
  for (const name of [...found.map(({ id }) => id), ...missing])
    entries.push({ name, ...(await client.switches.explainSwitch({ switch: name })) });
  for (const name of new Set([...racks, ...named]))
    entries.push({ name, ...(await client.racks.explainRack({ rackId: name })) });
  for (const { detail: name, summary, code, since, advice } of groups.filter(({ kind }) => kind === "site")) {
    const explanation = Explanation.create({ summary, code, since, advice, needsOperator: true });
    entries.push({ name, explanation, openOperations: [] });
  }
  return entries;
}

async function explainSite(client: Client, json: boolean): Promise<void> {
  const answer = await client.attention.getAttention({});
  if (json) return printJson(await explainEverything(client, answer.groups));
  const { groups, leftOut } = shownGroups(answer);
  if (groups.length === 0) return print("No switch or rack needs attention.");
  printBlocks(await Promise.all(groups.map((group) => groupLines(client, group))));
  if (answer.incomplete) throw new CliError("the site's switches and racks cannot be read without the database");
  if (leftOut > 0) note(`${leftOut} more: ${WHERE_TO_LOOK}.`);
}

export async function explain({ args, options, api }: Session): Promise<void> {
  const client = await api();
  if (args.length === 0) return explainSite(client, options.json);
  const answers: (ExplainSwitchResponse & { name: string })[] = [];
  for (const name of args) answers.push({ name, ...(await client.switches.explainSwitch({ switch: name })) });
  if (options.json) printJson(args.length === 1 ? answers[0] : answers);
  else printBlocks(answers.map((answer) => switchLines(answer.name, answer)));
}
