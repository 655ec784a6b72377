// A reset from request to recorded outcome. All reading comes before the intent, so a crash leaves the outcome
// unknown only if it falls in the moment of sending.
import { type CallResult, foreignText } from "@signalbox/model";
import type { Bmc, Tray } from "@signalbox/proto/internal";
import { keepTrying } from "@signalbox/service";
import { type Deadline, Stopping } from "./deadlines.ts";
import { BmcError, Unsupported } from "./failure.ts";
import type { Ledger, ResetCall } from "./ledger.ts";
import { performAction, planAction } from "./redfish/actions.ts";
import type { RedfishClient } from "./redfish/client.ts";
import type { Visit, WithClient } from "./with-client.ts";

/** After the request's deadline: time to watch a task, log out and record the outcome. */
const SETTLING_MS = 6_000;

const rejected = (message: string): CallResult => ({ outcome: "rejected", message });

/** Only the recorded tray is reset (X34). */
function unconfirmed({ ip, serialNumber }: Bmc, reported: string): string {
  const said = reported ? `the serial number ${reported}` : "no serial number";
  return `the BMC at ${ip} reports ${said}, and the switch's is ${serialNumber}; correct its address, or have an admin run "signalbox switch override-identity"`;
}

/** For an error that leaves the BMC untouched. */
function notDone(error: unknown): CallResult {
  if (error instanceof Unsupported) return { outcome: "unsupported", message: error.message };
  if (error instanceof BmcError && error.kind === "NO_LOGIN") return { outcome: "incomplete", message: error.message };
  if (error instanceof BmcError || error instanceof Stopping) return rejected(error.message);
  throw error;
}

export async function resetOnce(
  { ledger, withClient }: { ledger: Ledger; withClient: WithClient },
  call: ResetCall,
  bmc: Bmc,
  deadline: Deadline,
): Promise<CallResult & { seen?: Tray | BmcError }> {
  const recorded = await ledger.recall(call);
  if (recorded) return recorded;
  if (!bmc.ip) return { outcome: "incomplete", message: "the BMC has no address" };

  let seen: Tray | BmcError | undefined;
  let intended = false;
  async function intend(): Promise<boolean> {
    intended = await ledger.intend(call, deadline.remainingMs() + SETTLING_MS);
    return intended;
  }

  async function dispatch(client: RedfishClient, { inspect }: Visit): Promise<CallResult> {
    // The lease may have been held by another call with this key, which has since wiped the login.
    const meanwhile = await ledger.recall(call);
    if (meanwhile) return meanwhile;
    if (bmc.serialNumber) {
      seen = await inspect();
      const tolerated = bmc.tolerated ? ["", ...bmc.tolerated.values] : [];
      if (![bmc.serialNumber, ...tolerated].includes(seen.serialNumber))
        return rejected(unconfirmed(bmc, seen.serialNumber));
    }
    const action = await planAction(client, call.kind);
    // An answer that is cut off by the deadline would be an unknown outcome, which needs a person.
    if (deadline.remainingMs() < deadline.totalMs / 4)
      return rejected("too little time was left to wait for the BMC's answer");
    if (!(await intend())) return rejected("another reset of this BMC is in flight, or its switch is held back");
    // Not the deadline's signal: a stop waits for this answer.
    const { outcome, message } = await performAction(client, action, AbortSignal.timeout(deadline.remainingMs()));
    if (call.kind === "FACTORY_RESET_BMC" && ["completed", "unknown"].includes(outcome)) client.abandonSession();
    return { outcome, message: foreignText(message, client.secrets) };
  }

  const result = await withClient(bmc, deadline, dispatch).catch((error: unknown) => {
    if (error instanceof BmcError) seen ??= error;
    return notDone(error);
  });
  if (result.outcome === "unsupported" && !intended) await intend();
  // An outcome that is not recorded becomes an unknown one, which needs a person, so a database hiccup is waited out.
  if (intended) await keepTrying(performance.now() + SETTLING_MS, () => ledger.settle(call, result));
  return { ...((await ledger.recall(call)) ?? result), seen };
}
