import { setTimeout as sleep } from "node:timers/promises";
import { type Client, rpcFailure } from "@signalbox/client";
import { type DeleteSwitchRequest, Expected, type Switch } from "@signalbox/proto/api";
import { forEachObject } from "../kit/each.ts";
import { CliError } from "../kit/errors.ts";
import { openOperationsOn, operationsPhrase } from "../kit/expected.ts";
import { PROGRAM } from "../kit/invocation.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { note } from "../kit/output.ts";
import { ask, confirm } from "../kit/prompt.ts";
import { narrowFilterOf, selectedSwitches, switchesPhrase } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";

/** Long enough for a restart or a certificate that was requested just before. */
const REST_WAIT_MS = 20_000;
const POLL_MS = 1_000;
const DECOMMISSIONED = "Decommissioning/Decommissioned";

interface DeleteOptions extends SelectionOptions {
  force?: boolean;
  expected?: boolean;
  keepExpected?: boolean;
}

/** Says whether the switch is gone. A refusal has changed nothing, so the request can be sent again. */
async function deleteAtRest(client: Client, request: DeleteSwitchRequest): Promise<boolean> {
  for (const deadline = Date.now() + REST_WAIT_MS; ; await sleep(POLL_MS)) {
    try {
      return (await client.switches.deleteSwitch(request)).removed;
    } catch (error) {
      const { refusal, message } = rpcFailure(error) ?? {};
      if (refusal?.code === "paused")
        throw new CliError("it is paused, and would stay; unpause it first, or add --force");
      if (refusal?.code !== "notReady") throw error;
      if (Date.now() > deadline) throw new CliError(`${message}; nothing was changed, and --force does not wait`);
    }
  }
}

const isSuppressed = ({ state }: Switch): boolean => state.startsWith("Decommissioning/");

/**
 * A deleted switch that stays in the inventory is discovered again unless it is suppressed, so the user is told (X10).
 */
function noteWhatFollows(returning: Switch[], suppressed: Switch[]): void {
  const macsOf = (some: Switch[]): string | undefined => (some.length === 1 ? some[0]?.bmcMac : "MAC...");
  if (suppressed.length > 0) {
    note([
      `Discovery will not bring back ${switchesPhrase(suppressed.map(({ name }) => name))}: decommissioning has suppressed the BMC.`,
      `To allow that: ${PROGRAM} suppression lift ${macsOf(suppressed)}`,
    ]);
  }
  if (returning.length === 0) return;
  const them = suppressed.length > 0 ? "the rest" : returning.length === 1 ? "it" : "them";
  note([
    `The inventory still names ${them}, so discovery will bring ${them} back within about 30 s if the BMC answers.`,
    `To prevent that: ${PROGRAM} expected delete ${macsOf(returning)}`,
  ]);
}

export async function deleteSwitches(session: Session<DeleteOptions>): Promise<void> {
  const { options } = session;
  const { force = false, expected, keepExpected, yes } = options;
  const filter = narrowFilterOf(session);
  const client = await session.api();
  const switches = await selectedSwitches(client, filter);
  const them = switches.length === 1 ? "it" : "them";

  const change = `delete ${switchesPhrase(switches.map(({ name }) => name))}`;
  const targets = new Set(switches.flatMap(({ id, rackId }) => [id, rackId]));
  const open = yes ? [] : await openOperationsOn(client, ({ switchId, rackId }) => targets.has(switchId || rackId));
  if (open.length > 0) note(`Still open: ${operationsPhrase(open)}.`);
  const seen = Map.groupBy(open, ({ switchId, rackId }) => switchId || rackId);
  await confirm(options, expected ? `${change}, and remove ${them} from the inventory` : change);
  const returning = switches.filter((one) => !isSuppressed(one));
  const otherwise = returning.length > 0 ? ` Otherwise discovery will bring ${them} back.` : "";
  const offer = `Remove ${them} from the inventory too?${otherwise}`;
  const alsoExpected = expected ?? (!keepExpected && !yes && (await ask(offer)));

  await forEachObject(options, switches, async ({ id, name, bmcMac, rackId }) => {
    const operationIds = [id, rackId].flatMap((target) => seen.get(target) ?? []).map((operation) => operation.id);
    const request = { switch: id, force, deleteExpected: alsoExpected };
    const removed = await deleteAtRest(
      client,
      yes ? request : { ...request, expected: Expected.create({ operationIds }) },
    );
    const text = `${name} is ${removed ? "deleted" : "marked for deletion"}${alsoExpected ? ", and no longer expected" : ""}`;
    return { text, data: { id, name, bmcMac, removed, stillExpected: !alsoExpected } };
  });
  const unwiped = force ? switches.filter(({ state }) => state !== DECOMMISSIONED) : [];
  if (unwiped.length > 0) note("The hardware was not contacted: nothing was wiped, and jobs under way run on.");
  if (!alsoExpected) noteWhatFollows(returning, switches.filter(isSuppressed));
}
