// A reset from request to recorded outcome. All reading comes before the intent, so a crash leaves the outcome
// unknown only if it falls in the moment of sending.
import { setTimeout as sleep } from "node:timers/promises";
import { foreignText } from "@signalbox/model";
import type { Bmc } from "@signalbox/proto/internal";
import { type Deadline, Stopping } from "./deadlines.ts";
import { BmcError, Unsupported } from "./failure.ts";
import type { Entry, Ledger } from "./ledger.ts";
import { performAction, planAction, type ResetResult } from "./redfish/actions.ts";
import type { RedfishClient } from "./redfish/client.ts";
import type { Visit } from "./visit.ts";

/** After the request's deadline: time to watch a task, log out and record the outcome. */
const SETTLING_MS = 6_000;
const SETTLE_RETRY_MS = 250;

const rejected = (message: string): ResetResult => ({ outcome: "REJECTED", message });

/** For an error that leaves the BMC untouched. */
function notDone(error: unknown): ResetResult {
  if (error instanceof Unsupported) return { outcome: "UNSUPPORTED", message: error.message };
  if (error instanceof BmcError && error.kind === "NO_LOGIN") return { outcome: "INCOMPLETE", message: error.message };
  if (error instanceof BmcError || error instanceof Stopping) return rejected(error.message);
  throw error;
}

export async function resetOnce(
  { ledger, visit }: { ledger: Ledger; visit: Visit },
  entry: Entry,
  bmc: Bmc,
  deadline: Deadline,
): Promise<ResetResult> {
  const recorded = await ledger.recall(entry);
  if (recorded) return recorded;
  if (!bmc.ip) return { outcome: "INCOMPLETE", message: "the BMC has no address" };

  let intended = false;
  async function intend(): Promise<boolean> {
    intended = await ledger.intend(entry, deadline.remainingMs() + SETTLING_MS);
    return intended;
  }

  async function dispatch(client: RedfishClient): Promise<ResetResult> {
    // The turn may have been held by another call with this key, which has since wiped the login.
    const meanwhile = await ledger.recall(entry);
    if (meanwhile) return meanwhile;
    const action = await planAction(client, entry.kind);
    // An answer that is cut off by the deadline would be an unknown outcome, which needs a person.
    if (deadline.remainingMs() < deadline.totalMs / 4)
      return rejected("too little time was left to wait for the BMC's answer");
    if (!(await intend())) return rejected("another reset of this BMC is in flight");
    // Not the deadline's signal: a stop waits for this answer.
    const { outcome, message } = await performAction(client, action, AbortSignal.timeout(deadline.remainingMs()));
    if (entry.kind === "FACTORY_RESET_BMC" && ["ACCEPTED", "UNKNOWN"].includes(outcome)) client.abandonSession();
    return { outcome, message: foreignText(message, client.secrets) };
  }

  const result = await visit(bmc, deadline, dispatch).catch(notDone);
  if (result.outcome === "UNSUPPORTED" && !intended) await intend();
  if (intended) await settleFirmly(ledger, entry, result);
  return (await ledger.recall(entry)) ?? result;
}

/** An outcome that is not recorded becomes an unknown one, which needs a person, so a database hiccup is waited out. */
async function settleFirmly(ledger: Ledger, entry: Entry, result: ResetResult): Promise<void> {
  const giveUpAt = performance.now() + SETTLING_MS;
  for (;;) {
    try {
      return await ledger.settle(entry, result);
    } catch (error) {
      if (performance.now() > giveUpAt) throw error;
      await sleep(SETTLE_RETRY_MS);
    }
  }
}
