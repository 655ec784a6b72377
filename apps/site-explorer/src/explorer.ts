import { addAbortListener } from "node:events";
import { createBatcher, isolatingFailures } from "@signalbox/batch";
import { busClient, vaultClient } from "@signalbox/bus";
import { bmcLoginPath, errorMessage } from "@signalbox/model";
import { GatewayServiceService } from "@signalbox/proto/internal";
import type { ServiceContext } from "@signalbox/service";
import type { Settings } from "@signalbox/service/settings";
import { isRowError } from "@signalbox/store";
import { commitExplorationWrites, type ExplorationCommit, type ExplorationWrite } from "./commit.ts";
import { type Look, type Policy, reasonNotToLook, wantsInventory, writeBeforeLook, writeFor } from "./findings.ts";
import { type ExplorationSnapshot, loadExplorationSnapshots } from "./load.ts";
import { addressOf } from "./ports.ts";
import { createProbes, GATEWAY_MARGIN_MS } from "./probes.ts";
import { inventoryTurns } from "./schedule.ts";

const BATCH = { maxSize: 250, concurrency: 2 };
/** How long a stop waits for a look. One that it leaves behind holds up a suppression until its probe lapses. */
const STOP_GRACE_MS = 1_000;

function policyOf({ site_explorer: explorer, signalbox }: Settings): Policy {
  const off = [
    !explorer.create_switches && "create_switches is false",
    explorer.switches_created_per_run === 0 && "switches_created_per_run is 0",
  ].find(Boolean);
  const creationOff = off ? `switches are not created: ${off} in [site_explorer]` : undefined;
  return { intervalMs: Math.ceil(signalbox.explorer.interval), creationOff };
}

async function unlessStopped<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result | undefined> {
  const aborted = Promise.withResolvers<undefined>();
  using _ = addAbortListener(signal, () => setTimeout(aborted.resolve, STOP_GRACE_MS, undefined));
  return await Promise.race([work, aborted.promise]);
}

/** Returns the function that explores one BMC, and says how soon it is due again. */
export function createExplorer(
  context: ServiceContext,
): (bmcMac: string, task: { stopping: AbortSignal }) => Promise<number | null> {
  const { db, bus, log, settings } = context;
  const policy = policyOf(settings);
  const timeoutMs = settings.signalbox.bmc.timeout + GATEWAY_MARGIN_MS;
  const gateway = busClient(bus, GatewayServiceService, { name: "bmc-gateway", timeoutMs });
  const vault = vaultClient(bus);
  const nextInventoryTurn = inventoryTurns();
  const asProbe = createProbes(context);
  const load = createBatcher({ ...BATCH, run: (bmcMacs: string[]) => loadExplorationSnapshots(db, bmcMacs) });
  const commit = createBatcher<ExplorationWrite, ExplorationCommit>({
    ...BATCH,
    run: isolatingFailures((writes) => commitExplorationWrites(db, writes), isRowError),
  });

  async function inspect(snapshot: ExplorationSnapshot): Promise<Look> {
    const { bmcMac, bmcLoginPath: expectedPath } = snapshot.expected;
    const managedPath = bmcLoginPath(bmcMac);
    const withInventory = wantsInventory(snapshot);
    const bmc = { mac: bmcMac, ip: addressOf(snapshot, bmcMac) ?? "", loginPaths: [managedPath, expectedPath] };
    const setFirstPassword = !snapshot.record && !snapshot.expected.bmcRetainCredentials;
    const { result } = await gateway.inspectBmc({ bmc, withInventory, setFirstPassword });
    if (!result) throw new Error("bmc-gateway gave an empty answer");
    if (result.$case === "failure") return { kind: "failure", failure: result.value };
    // The login has just worked, so it is fit to be the managed one.
    if (!snapshot.record || snapshot.exploration.problem)
      await vault.seed({ path: managedPath, sourcePath: expectedPath });
    return {
      kind: "tray",
      tray: result.value,
      withInventory,
      inventoryTurn: snapshot.record ? undefined : nextInventoryTurn(snapshot.now),
    };
  }

  function look(snapshot: ExplorationSnapshot): Promise<Look | "not begun"> {
    return asProbe(snapshot.expected.bmcMac, () => inspect(snapshot)).catch(
      (error: unknown): Look => ({ kind: "none", problem: errorMessage(error), needsOperator: false }),
    );
  }

  async function record(snapshot: ExplorationSnapshot, seen: Look): Promise<ExplorationWrite | "stale"> {
    const { bmcMac } = snapshot.expected;
    let write = writeFor(snapshot, seen, policy);
    let result = await commit(write);
    if (typeof result === "object") {
      const problem = `the BMC reports the serial number of the switch with the BMC MAC ${result.taken}`;
      write = writeFor(snapshot, { kind: "none", problem, needsOperator: true }, policy);
      result = await commit(write);
    }
    if (result !== "committed") return "stale";

    const { problem } = write.exploration;
    if (problem && problem !== snapshot.exploration.problem) log.warn({ bmcMac }, problem);
    if (write.create) log.debug({ bmcMac, id: write.create.id }, "discovered a switch");
    return write;
  }

  return async (bmcMac, { stopping }) => {
    while (!stopping.aborted) {
      const snapshot = await load(bmcMac);
      if (!snapshot) break;
      const loadedAt = performance.now();
      const waitMs = (snapshot.exploration.notBefore?.getTime() ?? 0) - snapshot.now.getTime();
      if (waitMs > 0 && snapshot.suppression === null) return waitMs;
      const early = writeBeforeLook(snapshot);
      if (early) {
        await commit(early);
        continue;
      }

      const seen = reasonNotToLook(snapshot, policy) ?? (await unlessStopped(look(snapshot), stopping));
      if (!seen || seen === "not begun") continue;
      // A look that hung must not use up the rest that follows it.
      const now = new Date(snapshot.now.getTime() + performance.now() - loadedAt);
      const write = await record({ ...snapshot, now }, seen);
      if (write !== "stale") return write.exploration.dueAt && write.exploration.dueAt.getTime() - now.getTime();
    }
    return null;
  };
}
