// The emergency power-off (X36). It shares no queue, lock or ledger with other calls, and is sent before it is recorded.
//
// The ledger keeps a call from being sent twice, and a second power-off does no harm. So this needs only what says where
// to send it: a database that can be read, and the BMC's login.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { DirectOperations, DirectRequest, Dispatched } from "@signalbox/api";
import { createBatcher } from "@signalbox/batch";
import { ServiceUnavailable, vaultClient } from "@signalbox/bus";
import {
  type Action,
  bmcLoginPath,
  type CallResult,
  EMERGENCY_WAIT_MS,
  errorMessage,
  foreignText,
  gate,
  isUnsent,
  newPlan,
  noObstacles,
  obstaclesOn,
  pendingBmcLoginPath,
  UNDOUBTED,
} from "@signalbox/model";
import type { ServiceContext } from "@signalbox/service";
import {
  type Database,
  type EndpointRecord,
  inTransaction,
  type NewOperation,
  noteResults,
  openOperations,
  readIdentities,
  requestExplorations,
} from "@signalbox/store";
import type { Backend } from "../backends/backend.ts";
import { countCalls } from "../jobs/metrics.ts";
import { createNodes, type Target } from "../jobs/nodes.ts";
import { afterResult, refused } from "./decide.ts";

export const POWER_OFF = { kind: "power", action: "power-off" } as const satisfies Action;
const BATCH = { maxSize: 500, concurrency: 8 };

type Ended = NewOperation & { plan: { bmcMac: string } };

export function emergencyPowerOff(
  { db, bus, log, settings }: ServiceContext,
  backend: Backend,
  reserve: Database,
): DirectOperations {
  const vault = vaultClient(bus, { isEmergency: true });
  const nodes = createNodes(reserve, vault, settings);
  const identityOf = createBatcher({
    ...BATCH,
    run: (macs: string[]) =>
      readIdentities(reserve, macs).then((found) => macs.map((mac) => found.get(mac) ?? UNDOUBTED)),
  });
  const submit = createBatcher<Target, CallResult>({
    maxSize: backend.batchLimit(POWER_OFF),
    concurrency: Number.MAX_SAFE_INTEGER,
    lingerMs: 2,
    run: (targets) => backend.submit(POWER_OFF, targets),
  });
  const record = createBatcher<Ended, true>({
    ...BATCH,
    async run(ended) {
      await inTransaction(db, async (tx) => {
        await openOperations(tx, ended);
        await noteResults(
          tx,
          ended.map(({ plan }) => ({ bmcMac: plan.bmcMac, action: POWER_OFF.action, status: "completed" })),
        );
        await requestExplorations(
          tx,
          ended.map(({ plan }) => plan.bmcMac),
          "power",
        );
      });
      return ended.map(() => true);
    },
  });

  async function prepare(
    endpoint: EndpointRecord,
    { logins, overridesIdentity }: DirectRequest,
  ): Promise<Target | Dispatched> {
    const identity = await identityOf(endpoint.expected.bmcMac);
    const facts = { ...obstaclesOn(noObstacles(new Date()), null), record: endpoint.record, identity, rackPause: null };
    const refusal = gate({ route: "direct", action: POWER_OFF, overridesIdentity }, facts);
    if (refusal) return refused(refusal);
    try {
      const target = await nodes.bmcTarget(endpoint, logins.bmc);
      return typeof target === "string" ? { outcome: "incomplete", message: target } : target;
    } catch (error) {
      if (!(error instanceof ServiceUnavailable)) throw error;
      const message = `cannot read the BMC's login: ${error.message}; give the login with the request, and the vault is not asked`;
      return { outcome: "rejected", message, isBackendDown: true };
    }
  }

  /**
   * A rotation may have changed the BMC's password since its login was stored, or read. The pending login is read first,
   * because it is deleted only once it has become the stored one.
   */
  async function withNewerLogin(target: Target, failed: CallResult): Promise<CallResult> {
    const { bmc, bmcMac } = target;
    const login = await vault.readFirst([pendingBmcLoginPath(bmcMac), bmcLoginPath(bmcMac)]).catch((err: unknown) => {
      log.warn({ err, id: target.id }, "cannot look for a newer login of the BMC");
    });
    if (!bmc || !login || login.password === bmc.login.password) return failed;
    const second = await submit({ ...target, bmc: { ...bmc, login } });
    // One of the two logins is wrong, so either failure may be the one that says why the tray is still on.
    if (second.outcome !== "failed" || second.message === failed.message) return second;
    return { ...second, message: `${failed.message}; and with the BMC's other login: ${second.message}` };
  }

  /** Gives the operation's id, unless the database has not taken it in time. */
  async function recorded(
    target: Target,
    { requester }: DirectRequest,
    result: CallResult,
    requestedAt: Date,
  ): Promise<string | undefined> {
    const id = randomUUID();
    const { state = "failed", message, code } = afterResult(newPlan(target.bmcMac, [POWER_OFF]), result).patch ?? {};
    log.warn(
      { audit: true, id: target.id, operation: id, requester, state },
      "a forced power-off passed every interlock",
    );
    const plan = newPlan(target.bmcMac, [POWER_OFF]);
    const operation = {
      id,
      target: target.id,
      slot: "direct",
      kind: POWER_OFF.action,
      requester,
      state,
      message,
      code,
      plan,
    } as const;
    const saving = record({ ...operation, requestedAt, endedAt: new Date() }).catch((err: unknown) =>
      log.error({ err, operation: id }, "cannot record a power-off"),
    );
    return (await Promise.race([saving, sleep(EMERGENCY_WAIT_MS, undefined, { ref: false })])) ? id : undefined;
  }

  return {
    async check(endpoint, request) {
      const target = await prepare(endpoint, request);
      return "outcome" in target ? target : undefined;
    },
    async start(endpoint, request) {
      const requestedAt = new Date();
      const target = await prepare(endpoint, request);
      if ("outcome" in target) return { answer: target };
      try {
        await backend.ready();
      } catch (error) {
        return { answer: { outcome: "rejected", message: foreignText(errorMessage(error)), isBackendDown: true } };
      }
      const first = await submit(target);
      const answer = first.outcome === "failed" && !request.logins.bmc ? await withNewerLogin(target, first) : first;
      countCalls([{ action: POWER_OFF.action, status: answer.outcome }]);
      return {
        answer,
        operationId: isUnsent(answer.outcome) ? undefined : await recorded(target, request, answer, requestedAt),
      };
    },
  };
}
