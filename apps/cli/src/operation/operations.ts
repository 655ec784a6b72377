import { listOperations } from "@signalbox/client";
import { Expected, type Operation } from "@signalbox/proto/api";
import { forEachObject } from "../kit/each.ts";
import { type Columns, details, note, print, printJson, printList } from "../kit/output.ts";
import { confirm } from "../kit/prompt.ts";
import type { Session } from "../kit/session.ts";
import { age, someOf, timeAndAge } from "../kit/text.ts";
import { awaitOperations, operationState, progressLine, targetName } from "../kit/waiting.ts";
import { updateLines } from "../versions/describe.ts";

const kindText = ({ kind, direct }: Operation): string => (direct ? `${kind}/direct` : kind);

const COLUMNS: Columns<Operation> = {
  ID: ({ id }) => id,
  TARGET: targetName,
  KIND: kindText,
  STATE: operationState,
  REQUESTER: ({ requester }) => requester,
  AGE: ({ requestedAt }) => age(requestedAt),
  MESSAGE: ({ message }) => message,
};

export async function list({
  args,
  options,
  api,
}: Session<{ rack?: string; open?: boolean; limit: number }>): Promise<void> {
  const { json, rack, open, limit } = options;
  const operations: Operation[] = [];
  for await (const operation of listOperations(await api(), { switch: args[0], rackId: rack, onlyOpen: open })) {
    if (limit > 0 && operations.length === limit) {
      note(`These are the newest ${limit}; --limit 0 lists all.`);
      break;
    }
    operations.push(operation);
  }
  printList(json, operations, COLUMNS, open ? "No operation is open." : "There are no operations.");
}

export async function show({ args: [id = ""], options, api }: Session): Promise<void> {
  const { operation } = await (await api()).operations.getOperation({ id });
  if (options.json || !operation) return printJson(operation);
  const { switchName, switchId } = operation;
  print(
    details({
      Id: operation.id,
      Switch: switchName ? `${switchName} (${switchId})` : switchId,
      Rack: operation.rackId,
      Kind: kindText(operation),
      Requester: operation.requester,
      Requested: timeAndAge(operation.requestedAt),
      Ended: timeAndAge(operation.endedAt),
      State: operationState(operation),
      Message: operation.message,
    }),
  );
  print(updateLines([operation.update]));
}

export async function wait({ args, options, api }: Session<{ timeout?: number }>): Promise<void> {
  const ids = args.map((id) => id.toLowerCase());
  const operations = await awaitOperations(await api(), ids, options.timeout);
  printList(options.json, operations, COLUMNS, "");
  if (!options.json) print(updateLines(operations.map(({ update }) => update)));
}

export async function cancel({ args, options, api }: Session): Promise<void> {
  const client = await api();
  const named = args.map((name) => ({ name }));
  await forEachObject(options, named, async ({ name }) => {
    const operation = (await client.operations.cancelOperation({ id: name })).operation as Operation;
    return { text: progressLine(operation), data: operation };
  });
}

export async function abandon({ args: [id = ""], options, api }: Session<{ reason: string }>): Promise<void> {
  const { operations } = await api();
  const { operation: found, jobs } = await operations.abandonOperation({ id, dryRun: true });
  if (jobs.length > 0) note(`To be given up: ${someOf(jobs.map(({ description }) => description))}.`);
  const what = found ? `the ${found.kind} operation of ${targetName(found)}` : "a job of bring-up";
  const warning = "although a flash may still be running, which a restart or another update could ruin";
  await confirm(options, `abandon ${what}, ${warning}`);
  const expected = Expected.create({ jobIds: jobs.map((job) => job.id) });
  const operation = (await operations.abandonOperation({ id, reason: options.reason, expected }))
    .operation as Operation;
  if (options.json) printJson(operation);
  else print([progressLine(operation)]);
}
