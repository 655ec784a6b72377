import { setTimeout as sleep } from "node:timers/promises";
import { type Client, rpcFailure } from "@signalbox/client";
import type { Switch } from "@signalbox/proto/api";
import { forEachObject } from "../kit/each.ts";
import { CliError } from "../kit/errors.ts";
import { PROGRAM } from "../kit/invocation.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { note } from "../kit/output.ts";
import { ask, confirm } from "../kit/prompt.ts";
import { narrowFilterOf, selectedSwitches, switchesPhrase } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";

/** Discovery brings a removed switch back after 30 s, so its expected record must be deleted sooner than that. */
const REMOVAL_WAIT_MS = 20_000;
const POLL_MS = 100;
const DECOMMISSIONED = "Decommissioning/Decommissioned";

interface DeleteOptions extends SelectionOptions {
  force?: boolean;
  expected?: boolean;
  keepExpected?: boolean;
}

/** The expected record is in use until the controller has removed the switch. */
async function removeExpected(client: Client, bmcMacAddress: string): Promise<void> {
  for (const deadline = Date.now() + REMOVAL_WAIT_MS; ; await sleep(POLL_MS)) {
    try {
      await client.forge.deleteExpectedSwitch({ bmcMacAddress });
      return;
    } catch (error) {
      if (rpcFailure(error)?.code !== "FAILED_PRECONDITION") throw error;
    }
    if (Date.now() > deadline) {
      throw new CliError("it is marked for deletion but not gone yet, so it is still expected; --force does not wait");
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
  const { force, expected, keepExpected, yes } = options;
  const filter = narrowFilterOf(session);
  const client = await session.api();
  const switches = await selectedSwitches(client, filter);
  const them = switches.length === 1 ? "it" : "them";

  const change = `delete ${switchesPhrase(switches.map(({ name }) => name))}`;
  await confirm(options, expected ? `${change}, and remove ${them} from the inventory` : change);
  const returning = switches.filter((one) => !isSuppressed(one));
  const otherwise = returning.length > 0 ? ` Otherwise discovery will bring ${them} back.` : "";
  const offer = `Remove ${them} from the inventory too?${otherwise}`;
  const alsoExpected = expected ?? (!keepExpected && !yes && (await ask(offer)));

  await forEachObject(options, switches, async ({ id, name, bmcMac, pause }) => {
    if (pause && !force) throw new CliError("it is paused, and would stay; unpause it first, or add --force");
    if (force) {
      await client.forge.adminForceDeleteSwitch({
        switchId: { id },
        deleteInterfaces: true,
        deleteBmcSuppressions: false,
      });
    } else await client.forge.deleteSwitch({ id: { id } });
    if (alsoExpected) await removeExpected(client, bmcMac);
    const removed = Boolean(force || alsoExpected);
    const text = `${name} is ${removed ? "deleted" : "marked for deletion"}${alsoExpected ? ", and no longer expected" : ""}`;
    return { text, data: { id, name, bmcMac, removed, stillExpected: !alsoExpected } };
  });
  const unwiped = force ? switches.filter(({ state }) => state !== DECOMMISSIONED) : [];
  if (unwiped.length > 0) note("The hardware was not contacted: nothing was wiped, and jobs under way run on.");
  if (!alsoExpected) noteWhatFollows(returning, switches.filter(isSuppressed));
}
