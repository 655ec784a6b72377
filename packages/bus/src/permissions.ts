import { setImmediate } from "node:timers/promises";
import { PermissionViolationError } from "@nats-io/transport-node";
import { RPC_PREFIX } from "@signalbox/model";
import type { Bus } from "./connection.ts";

/**
 * Rejects if NATS does not let this login make these calls, named as in `PRIVILEGES`. A NATS that still has an earlier
 * version's permissions would otherwise show only when some work needs the call. The probes have no inbox to reply to,
 * so no service acts on them.
 */
export async function checkPermissions({ internal }: Bus, calls: string[]): Promise<void> {
  const subjectOf = (call: string): string => `${RPC_PREFIX}.${call.replace("*", "AnyMethod")}`;
  const denied = new Set<string>();
  void (async () => {
    for await (const status of internal.status())
      if (status.type === "error" && status.error instanceof PermissionViolationError) denied.add(status.error.subject);
  })();
  for (const call of calls) internal.publish(subjectOf(call));
  // The server reports each refusal before it answers the flush. The loop above has them by the next turn.
  await internal.flush();
  await setImmediate();

  const missing = calls.filter((call) => denied.has(subjectOf(call)));
  if (missing.length === 0) return;
  throw new Error(
    `NATS does not let this service call ${missing.join(", ")}; ` +
      "run this version's `signalbox init --renew`, give NATS the new nats.conf, and restart it",
  );
}
