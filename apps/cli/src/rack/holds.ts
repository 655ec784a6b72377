import { listHolds, rpcFailure } from "@signalbox/client";
import type { Hold, RackHolds } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { note, print, printJson, table } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { age, naturalOrder } from "../kit/text.ts";
import { holdEnd, waiterText } from "./describe.ts";

interface HoldOptions {
  holder: string;
  reason: string;
  for?: number;
  beforeImport?: boolean;
  unlessDraining?: boolean;
  dryRun?: boolean;
}

const protectsNothing = (rackId: string): string =>
  `warning: the inventory has no switch in ${rackId}, so a hold protects nothing there yet`;
const delaysMaintenance = (rackId: string): string =>
  `warning: a drain of ${rackId} is requested, and its maintenance waits for every hold`;

export async function hold({ args: rackIds, options, api }: Session<HoldOptions>): Promise<void> {
  const { holder, reason, for: ms, beforeImport = false, unlessDraining = false, dryRun = false } = options;
  const duration = ms === undefined ? ms : { seconds: BigInt(Math.floor(ms / 1000)), nanos: (ms % 1000) * 1e6 };
  const answer = await (await api()).holds
    .takeHolds({ rackIds, holder, reason, duration, beforeImport, unlessDraining, dryRun })
    .catch((error: unknown) => {
      const failure = rpcFailure(error);
      if (failure?.code !== "NOT_FOUND") throw error;
      throw new CliError(`${failure.message}; check its name, or give --before-import`);
    });
  note([...answer.emptyRackIds.map(protectsNothing), ...answer.drainingRackIds.map(delaysMaintenance)]);
  if (options.json) return printJson(answer);
  const renewed = new Set(answer.renewedRackIds);
  const verb = ({ rackId }: Hold): string => `${dryRun ? "would be" : "is"}${renewed.has(rackId) ? " still" : ""}`;
  print(answer.holds.map((one) => `${one.rackId} ${verb(one)} held by ${one.holder} until ${holdEnd(one)}`));
}

export async function release({
  args: rackIds,
  options,
  api,
}: Session<{ holder: string; all?: boolean; dryRun?: boolean }>): Promise<void> {
  const { holder, all: allRacks = false, dryRun = false } = options;
  if (allRacks === rackIds.length > 0) throw new CliError("name the racks, or give --all");
  const answer = await (await api()).holds.releaseHolds({ rackIds, holder, allRacks, dryRun });
  const released = new Set(answer.released.map(({ rackId }) => rackId));
  note(rackIds.filter((rackId) => !released.has(rackId)).map((rackId) => `${holder} has no hold on ${rackId}`));
  if (allRacks && released.size === 0) note(`${holder} has no hold`);
  if (options.json) printJson(answer);
  else print([...released].map((rackId) => `${rackId}: the hold of ${holder} ${dryRun ? "would be" : "is"} released`));
}

export async function list({ args: rackIds, options, api }: Session): Promise<void> {
  const compare = naturalOrder();
  const racks = (await Array.fromAsync(listHolds(await api(), rackIds))).sort((a, b) => compare(a.rackId, b.rackId));
  if (options.json) return printJson(racks);
  if (racks.length === 0) return note("no rack is held or waited for");
  const rows = racks.flatMap((rack): { rack: RackHolds; one?: Hold }[] =>
    rack.holds.length > 0 ? rack.holds.map((one) => ({ rack, one })) : [{ rack }],
  );
  print(
    table(rows, {
      RACK: ({ rack }) => rack.rackId,
      HOLDER: ({ one }) => one?.holder,
      BY: ({ one }) => one?.takenBy,
      AGE: ({ one }) => age(one?.takenAt),
      UNTIL: ({ one }) => one?.endsAt?.toISOString(),
      "DRAIN-FOR": ({ rack }) => rack.drainRequests.map(waiterText).join(", "),
      REASON: ({ one }) => one?.reason,
    }),
  );
  note(racks.filter(({ empty }) => empty).map(({ rackId }) => protectsNothing(rackId)));
}
