import { listRacks } from "@signalbox/client";
import { type ExplainRackResponse, type Rack, RackFilter } from "@signalbox/proto/api";
import { healthText } from "../health/describe.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { details, print, printJson, printList, table } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { age, naturalOrder, someOf, timeAndAge } from "../kit/text.ts";
import { explanationDetails, labelText, openOperationsText } from "../switch/describe.ts";
import { printHistory } from "../switch/show.ts";
import { activityName, holdDetails, rackConditions, rackStanding, switchColumns } from "./describe.ts";

export function rackFilterOf({ args, options }: Session<SelectionOptions>): RackFilter {
  return RackFilter.fromPartial({ rackIds: args, labelSelector: options.selector?.join(","), states: options.state });
}

export async function list(session: Session<SelectionOptions & { attention?: boolean }>): Promise<void> {
  const compare = naturalOrder();
  const filter = { ...rackFilterOf(session), needsAttention: session.options.attention };
  const racks = await Array.fromAsync(listRacks(await session.api(), filter));
  const columns = {
    RACK: ({ id }: Rack) => id,
    PROFILE: ({ profileId }: Rack) => profileId,
    USABLE: ({ switches, wantedSwitches, retired }: Rack) =>
      retired ? undefined : `${switches.filter(({ usable }) => usable).length}/${wantedSwitches}`,
    PRIMARY: ({ switches }: Rack) => switches.find(({ isPrimary }) => isPrimary)?.name,
    STATE: rackStanding,
    AGE: ({ explanation }: Rack) => age(explanation?.since),
    CONDITIONS: rackConditions,
    ATTENTION: ({ attention }: Rack) => attention,
    MISSING: ({ missingSwitches, lostSwitches }: Rack) => someOf([...missingSwitches, ...lostSwitches], 2),
  };
  printList(
    session.options.json,
    racks.sort((a, b) => compare(a.id, b.id)),
    columns,
    "no rack matches",
  );
}

export async function show({ args: [rackId = ""], options, api }: Session): Promise<void> {
  const { rack } = await (await api()).racks.getRack({ rackId });
  if (options.json || !rack) return printJson(rack);
  const { cycle } = rack;
  const summary = details({
    Rack: rack.id,
    Name: rack.name === rack.id ? "" : rack.name,
    Description: rack.description,
    Labels: labelText(rack.labels),
    Profile: rack.profileId,
    State: rackStanding(rack),
    Health: healthText(rack.health),
    Conditions: rackConditions(rack),
    ...holdDetails(rack.holds, rack.drainRequests),
    Attention: rack.attention,
    Missing: [...rack.missingSwitches, ...rack.lostSwitches].join(", "),
    ...explanationDetails(rack.explanation),
    [cycle?.open ? "Cycle" : "Last cycle"]:
      cycle && `${cycle.operationId}, requested at ${timeAndAge(cycle.requestedAt)}`,
    Activities: cycle?.activities.map((activity) => activityName({ activity })).join(", "),
    Skipped: cycle?.skipped.map(({ step, reason }) => `${step} (${reason})`).join("; "),
    Manifest: cycle?.targetVersion,
    Rollout: cycle?.rolloutId,
  });
  print([...summary, "", ...table(rack.switches, switchColumns(rack))]);
}

export async function history({ args: [rackId = ""], options, api }: Session): Promise<void> {
  printHistory(options.json, (await (await api()).racks.getRackHistory({ rackId })).entries);
}

export function explainedRackLines(
  rackId: string,
  { rack, explanation, openOperations, holds }: ExplainRackResponse,
): string[] {
  return details({
    Rack: rackId,
    State: rack ? rackStanding(rack) : "expected, but not found yet",
    Attention: explanation?.needsOperator ? `${rack?.attention ?? "incomplete"} (${explanation.code})` : "",
    ...explanationDetails(explanation),
    ...holdDetails(holds, rack?.drainRequests),
    "Open operations": openOperationsText(openOperations),
  });
}

export async function explain({ args: [rackId = ""], options, api }: Session): Promise<void> {
  const answer = await (await api()).racks.explainRack({ rackId });
  if (options.json) printJson(answer);
  else print(explainedRackLines(rackId, answer));
}
