import { addAbortListener } from "node:events";
import { busClient, vaultClient } from "@signalbox/bus";
import { bmcProblem, bmcRequest, bmcSighting } from "@signalbox/identity";
import { bmcLoginPath, type CertificateFacts, errorMessage, isShared } from "@signalbox/model";
import { GatewayServiceService } from "@signalbox/proto/internal";
import { recordServedCertificates, type ServiceContext } from "@signalbox/service";
import type { ExplorerCalls } from "./decide.ts";
import { healthQuery, type ProbeResult, wantsInventory } from "./findings.ts";
import type { ExplorationSnapshot } from "./load.ts";
import { createProbes, GATEWAY_MARGIN_MS } from "./probes.ts";
import { inventorySlots } from "./schedule.ts";

/** How long a stop waits for a probe. One that it leaves behind holds up a suppression until its record lapses. */
const STOP_GRACE_MS = 1_000;

async function unlessStopped<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result | undefined> {
  const aborted = Promise.withResolvers<undefined>();
  using _ = addAbortListener(signal, () => setTimeout(aborted.resolve, STOP_GRACE_MS, undefined));
  return await Promise.race([work, aborted.promise]);
}

function unanswered(error: unknown): ProbeResult {
  return { kind: "none", problem: errorMessage(error), problemCode: "retrying", needsOperator: false };
}

export function explorerCalls(context: ServiceContext, stopping: AbortSignal): ExplorerCalls {
  const { bus, settings } = context;
  const timeoutMs = settings.signalbox.bmc.timeout + GATEWAY_MARGIN_MS;
  const gateway = busClient(bus, GatewayServiceService, { name: "bmc-gateway", timeoutMs });
  const vault = vaultClient(bus);
  const nextInventorySlot = inventorySlots();
  const noteServed = recordServedCertificates(context, "bmc");
  const asProbe = createProbes(context);

  async function inspect(snapshot: ExplorationSnapshot): Promise<ProbeResult> {
    const { bmcMac, bmcLoginPath: expectedPath } = snapshot.expected;
    const managedPath = bmcLoginPath(bmcMac);
    const withInventory = wantsInventory(snapshot);
    const bmc = bmcRequest(snapshot, snapshot.identity);
    const setFirstPassword = !snapshot.record && !snapshot.expected.bmcRetainCredentials && !snapshot.expected.adoption;
    const { result, firstPassword, served } = await gateway.inspectBmc({
      bmc,
      withInventory,
      firstPassword: setFirstPassword ? snapshot.targets.bmc : undefined,
      health: healthQuery(snapshot),
    });
    if (!result) throw new Error("bmc-gateway gave an empty answer");
    const isAnother = bmcSighting(bmcMac, bmc.ip, bmcProblem(result, snapshot.record))?.doubt;
    if (isAnother || isShared(snapshot.identity, "bmc")) noteServed(bmcMac, null);
    else if (served) noteServed(bmcMac, served as CertificateFacts);
    if (result.$case === "failure") return { kind: "failure", failure: result.value };
    // The login has just worked, so it is fit to be the managed one.
    if (!snapshot.record || snapshot.exploration.problem)
      await vault.seed({ path: managedPath, sourcePath: expectedPath });
    return {
      kind: "tray",
      tray: result.value,
      withInventory,
      firstPassword,
      firstInventoryAt: snapshot.record ? undefined : nextInventorySlot(snapshot.now),
    };
  }

  return {
    async probe(snapshot) {
      const startedAt = performance.now();
      const probing = asProbe(snapshot.expected.bmcMac, () => inspect(snapshot)).catch(unanswered);
      const result = await unlessStopped(probing, stopping);
      return result && result !== "not begun" ? { result, tookMs: performance.now() - startedAt } : undefined;
    },
  };
}
