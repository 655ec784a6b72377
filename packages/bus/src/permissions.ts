import { setImmediate } from "node:timers/promises";
import { PermissionViolationError } from "@nats-io/transport-node";
import { callSubject, callsOf, PRIVILEGES } from "@signalbox/model";
import type { Link } from "./connection.ts";

/**
 * Rejects if NATS does not let this login make and answer the calls of a service. A NATS that still has an earlier
 * version's permissions would otherwise show only when some work needs the call. The probes have no inbox to reply to,
 * so no service acts on them.
 */
export async function checkPermissions({ internal }: Link, service: string): Promise<void> {
  const calls = callsOf(service);
  const subjectOf = (call: string): string => callSubject(call.replace("*", "AnyMethod"), service);
  const denied = new Set<string>();
  void (async () => {
    for await (const status of internal.status())
      if (status.type === "error" && status.error instanceof PermissionViolationError) denied.add(status.error.subject);
  })();
  for (const call of calls) internal.publish(subjectOf(call));
  const unanswerable: string[] = [];
  const listening = (PRIVILEGES[service]?.serves ?? []).map((served) =>
    internal.subscribe(callSubject(`${served}.AnyMethod`, "*"), {
      callback: (error) => void (error && unanswerable.push(served)),
    }),
  );
  // The server reports each refusal before it answers the flush. The loop above has them by the next turn.
  await internal.flush();
  await setImmediate();
  for (const subscription of listening) subscription.unsubscribe();

  const missing = calls.filter((call) => denied.has(subjectOf(call)));
  if (missing.length + unanswerable.length === 0) return;
  const what = missing.length > 0 ? `call ${missing.join(", ")}` : `answer for ${unanswerable.join(", ")}`;
  throw new Error(
    `NATS does not let this service ${what}; ` +
      "run this version's `signalbox init --renew`, give NATS the new nats.conf, and restart it",
  );
}
