import type { Client } from "@signalbox/client";
import type { Policy, PolicyRack } from "@signalbox/proto/api";
import { PROGRAM } from "../kit/invocation.ts";
import { type Columns, details, note, print, printJson, printList, table } from "../kit/output.ts";
import { confirm } from "../kit/prompt.ts";
import type { Session } from "../kit/session.ts";
import { count, naturalOrder, someOf, timeAndAge } from "../kit/text.ts";
import { manifestText } from "../versions/describe.ts";

export const POLICY_COLUMNS: Columns<Policy> = {
  POLICY: ({ name }) => name,
  MODE: ({ mode }) => mode,
  MANIFEST: ({ manifest }) => manifest?.name,
  "RACKS MATCH": ({ counts }) => counts.matches,
  DIFFER: ({ counts }) => counts.differs,
  UNKNOWN: ({ counts }) => counts.unknown,
  STATUS: ({ reason }) => reason,
};

async function read(client: Client, name: string): Promise<Policy> {
  return (await client.policies.getPolicy({ name })).policy as Policy;
}

/** Their counts are of these racks alone, and those that have none of them are left out. */
export async function policiesOver(client: Client, rackIds: ReadonlySet<string>): Promise<Policy[]> {
  const found: Policy[] = [];
  for (const { name } of (await client.policies.listPolicies({})).policies) {
    const policy = await read(client, name);
    const racks = policy.racks.filter(({ rackId }) => rackIds.has(rackId));
    const counts: Policy["counts"] = { matches: 0, differs: 0, unknown: 0 };
    for (const { match } of racks) counts[match] = (counts[match] ?? 0) + 1;
    if (racks.length > 0) found.push({ ...policy, racks, counts });
  }
  return found;
}

/** Racks that stand alike are one row. */
function rackLines(racks: PolicyRack[]): string[] {
  const compare = naturalOrder();
  const sorted = racks.filter(({ standing }) => standing !== "matches").sort((a, b) => compare(a.rackId, b.rackId));
  const groups = [...Map.groupBy(sorted, ({ standing, detail }) => `${standing} ${detail}`).values()];
  if (groups.length === 0) return [];
  const columns: Columns<PolicyRack[]> = {
    STANDING: ([first]) => first?.standing,
    RACKS: (group) =>
      someOf(
        group.map(({ rackId }) => rackId),
        3,
      ),
    DETAIL: ([first]) => first?.detail,
  };
  return ["", ...table(groups, columns)];
}

export async function list({ options, api }: Session): Promise<void> {
  const { policies } = await (await api()).policies.listPolicies({});
  printList(options.json, policies, POLICY_COLUMNS, "There is no FirmwarePolicy.");
}

export async function show({ args: [name = ""], options, api }: Session): Promise<void> {
  const policy = await read(await api(), name);
  if (options.json) return printJson(policy);
  const summary = details({
    Policy: policy.name,
    Mode: policy.mode,
    Manifest: policy.manifest && manifestText(policy.manifest),
    Applied: `by ${policy.changedBy} at ${timeAndAge(policy.changedAt)}`,
    Status: `${policy.reason}: ${policy.message}`,
    Stopped: timeAndAge(policy.stop?.at),
    Rollout: policy.rolloutId,
    Compared: timeAndAge(policy.checkedAt),
  });
  print([...summary, ...rackLines(policy.racks)]);
}

export async function resume({ args: [name = ""], options, api }: Session): Promise<void> {
  const client = await api();
  const { stop, racks, manifest } = await read(client, name);
  if (stop || racks.some(({ standing }) => standing === "uncured")) {
    const differing = racks.filter(({ match }) => match === "differs");
    if (!options.json) note([...(stop ? [`It has stopped: ${stop.message}.`] : []), ...rackLines(differing).slice(1)]);
    await confirm(options, `let ${name} take ${count(differing.length, "rack")} to ${manifest?.name}`);
  }
  const { policy } = await client.policies.resumePolicy({ name, expectedStopAt: stop?.at ?? new Date(0) });
  if (options.json) printJson(policy);
  else print(`The policy ${name} goes on. To follow it: ${PROGRAM} policy show ${name}`);
}
