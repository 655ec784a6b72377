// An entry is committed before its call is made, so no change goes unrecorded: a crash leaves an entry with no result.
import { setTimeout as sleep } from "node:timers/promises";
import { status } from "@grpc/grpc-js";
import { EMERGENCY_WAIT_MS, foreignText } from "@signalbox/model";
import type { RpcError } from "@signalbox/proto/grpc";
import { auditEntries } from "@signalbox/store/audit";
import { eq } from "drizzle-orm";
import type { ApiContext } from "../context.ts";
import { isEmergencyCall } from "../emergency.ts";
import type { Caller } from "./caller.ts";
import { summarise } from "./summary.ts";

export interface AuditedCall {
  succeeded(response: unknown): Promise<void>;
  failed(error: RpcError): Promise<void>;
}

export interface Auditor {
  /** Rejects if the entry cannot be written, and the call must then not be made. An emergency power-off is the exception. */
  begin(path: string, caller: Caller, request: unknown): Promise<AuditedCall>;
  refused(path: string, caller: Caller, refusal: RpcError): Promise<void>;
}

export function createAuditor({ db, log, settings }: Pick<ApiContext, "db" | "log" | "settings">): Auditor {
  const who = (path: string, { name, via = "", role }: Caller) => ({
    method: path.slice(1),
    requester: name,
    via,
    role: role ?? "",
  });
  const failure = ({ code, message }: RpcError) => ({ result: status[code], message: foreignText(message) });
  const logFault = (error: unknown): void => log.error({ err: error }, "cannot write to the audit record");

  return {
    async begin(path, caller, request) {
      const entry = { ...who(path, caller), request: summarise(request) };
      const inserted = db.insert(auditEntries).values(entry).returning({ id: auditEntries.id }).execute();
      const isUrgent = isEmergencyCall({ settings }, path, request as object);
      /** A power-off cannot wait for the database. Its entry is in the log, and follows in the record if it can. */
      const written = (writing: Promise<unknown>): Promise<unknown> =>
        isUrgent
          ? Promise.race([writing.catch(logFault), sleep(EMERGENCY_WAIT_MS, undefined, { ref: false })])
          : writing;
      if (isUrgent) log.warn({ audit: true, ...entry }, "a forced power-off was requested");
      await written(inserted);
      // The call has been made, so its caller gets the answer even if this fails.
      async function end(outcome: { result: string; message?: string }, response?: object): Promise<void> {
        log.info({ audit: true, ...entry, ...outcome }, "an audited call ended");
        const update = ([row]: Awaited<typeof inserted>): Promise<unknown> =>
          db
            .update(auditEntries)
            .set({ ...outcome, response })
            .where(eq(auditEntries.id, row?.id as bigint));
        await written(inserted.then(update).catch(logFault));
      }
      return {
        succeeded: (response) => end({ result: "OK" }, summarise(response)),
        failed: (error) => end(failure(error)),
      };
    },

    async refused(path, caller, refusal) {
      const entry = { ...who(path, caller), ...failure(refusal) };
      log.warn({ audit: true, ...entry }, "a call was denied");
      await db.insert(auditEntries).values(entry).catch(logFault);
    },
  };
}
