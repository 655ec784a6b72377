import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@signalbox/client";
import { Activity, Expected, type Operation, type Rack, RackWork } from "@signalbox/proto/api";
import { EXPECTED_OPERATIONS_HEADER } from "@signalbox/proto/request-ids";
import { digestsOf, operationsPhrase } from "../kit/expected.ts";
import { PROGRAM } from "../kit/invocation.ts";
import { note, print, printJson, table } from "../kit/output.ts";
import { confirm } from "../kit/prompt.ts";
import { plannedFirst } from "../kit/repeating.ts";
import type { RequestOptions } from "../kit/requests.ts";
import type { Session } from "../kit/session.ts";
import { awaitOperations, progressLine } from "../kit/waiting.ts";
import { updateLines } from "../versions/describe.ts";
import { activityName, switchColumns } from "./describe.ts";
import { removeRack } from "./retirement.ts";
import { type WorkOptions, workOf } from "./work.ts";

const PROGRESS_MS = 500;

/** Returns the function that reads the rack, and notes what has changed for each switch in this operation's cycle. */
function switchProgress(client: Client, { id, rackId }: Operation): () => Promise<Rack | undefined> {
  const shown = new Map<string, string>();
  return async () => {
    // A failed read only skips one update of the progress. The wait for the operation reports an API that is gone.
    const { rack } = await client.racks.getRack({ rackId }).catch(() => ({ rack: undefined }));
    if (rack?.cycle?.operationId !== id) return undefined;
    for (const { name, progress } of rack.switches) {
      for (const step of progress) {
        const what = `${name}: ${activityName(step)}`;
        if (step.status === (shown.get(what) ?? "waiting")) continue;
        shown.set(what, step.status);
        note(`      ${what} ${step.status}`);
      }
    }
    return rack;
  };
}

async function awaitCycle(
  client: Client,
  operation: Operation,
  timeoutMs?: number,
): Promise<{ operation?: Operation; rack?: Rack }> {
  const look = switchProgress(client, operation);
  const ending = awaitOperations(client, [operation.id], timeoutMs);
  while (!(await Promise.race([ending, sleep(PROGRESS_MS, undefined, { ref: false })]))) await look();
  return { operation: (await ending)[0], rack: await look() };
}

async function request(session: Session<RequestOptions>, work: RackWork, switches: string[] = []): Promise<void> {
  const { options } = session;
  const [rackId = ""] = session.args;
  const { json, wait, timeout, dryRun = false } = options;
  const client = await session.api();
  const asked = { rackId, work, switches, overrideHolds: options.overrideHolds };
  const planned = await plannedFirst(options, () => client.racks.requestRackMaintenance({ ...asked, dryRun: true }));
  if (planned) {
    const versions = updateLines([planned.update]);
    if (dryRun) return json ? printJson(planned) : print([`${rackId}: would run ${planned.plan}`, ...versions]);
    note(versions.slice(1));
    await confirm(options, `take switches of the rack ${rackId} out of service for ${planned.plan}`);
  }

  const expected = planned && Expected.create({ manifestDigests: digestsOf([planned.update]) });
  const answer = await client.racks.requestRackMaintenance({ ...asked, expected, dryRun: false });
  const accepted = answer.operation as Operation;
  note(accepted.notes.map((text) => `warning: ${text}`));
  if (!wait) {
    if (json) return printJson(answer);
    print(`${rackId}: ${answer.joined ? "joined" : "accepted"} ${accepted.id}: ${answer.plan}`);
    print(updateLines([accepted.update]));
    return note(`To follow it: ${PROGRAM} operation wait ${accepted.id}`);
  }
  const { operation = accepted, rack } = await awaitCycle(client, accepted, timeout);
  if (json) return printJson({ ...answer, operation, rack });
  const versions = updateLines([operation.update]);
  print([
    ...(rack ? table(rack.switches, switchColumns(rack)) : []),
    ...versions,
    ...versions.slice(0, 1),
    progressLine(operation),
  ]);
}

export async function upgrade(session: Session<WorkOptions & { switch?: string[] }>): Promise<void> {
  await request(session, await workOf(session.options), session.options.switch);
}

export function configureFabric(session: Session<RequestOptions>): Promise<void> {
  return request(session, RackWork.fromPartial({ activities: [Activity.FABRIC] }));
}

export async function terminate({ args: [rackId = ""], options, api }: Session<{ expect?: string[] }>): Promise<void> {
  const client = await api();
  const { rack, openOperations: open } = await client.racks.explainRack({ rackId });
  const whose = open.length > 0 ? ` (${operationsPhrase(open)})` : "";
  await confirm(
    options,
    `end the maintenance of the rack ${rackId}${whose} in Error, while jobs that were submitted go on`,
  );
  const seen = [...open.map(({ id }) => id), ...(rack?.cycle ? [rack.cycle.operationId] : [])];
  const answer = await client.racks.terminateRack({
    rackId,
    expected: Expected.create({ operationIds: options.expect ?? seen }),
  });
  if (options.json) return printJson(answer);
  print([`${rackId}: its maintenance is being terminated`, ...answer.inFlight.map((call) => `Not stopped: ${call}`)]);
}

export async function deleteRack(
  session: Session<{ force?: boolean; expected?: boolean; withSwitches?: boolean }>,
): Promise<void> {
  const {
    args: [rackId = ""],
    options,
    api,
  } = session;
  if (options.expected) return removeRack(session);
  const client = await api();
  const { openOperations: open } = await client.racks.explainRack({ rackId });
  const ended = open.length > 0 ? operationsPhrase(open) : "any maintenance of it";
  await confirm(options, `remove the record of the rack ${rackId}, and end ${ended}`);
  const seen = options.yes
    ? undefined
    : { headers: { [EXPECTED_OPERATIONS_HEADER]: open.map(({ id }) => id).join() || "none" } };
  if (options.force) await client.forge.adminForceDeleteRack({ rackId: { id: rackId } }, seen);
  else await client.forge.deleteRack({ id: rackId }, seen);
  if (options.json) return printJson({ rackId });
  print(
    `${rackId}: ${options.force ? "deleted" : "marked for deletion"}. Importing it again brings it back, and ingests it afresh`,
  );
}
