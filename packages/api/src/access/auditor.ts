// An entry is committed before its call is made, so no change goes unrecorded: a crash leaves an entry with no result.
import { setTimeout as sleep } from "node:timers/promises";
import { status } from "@grpc/grpc-js";
import { EMERGENCY_WAIT_MS, foreignText } from "@signalbox/model";
import type { RpcError } from "@signalbox/proto/grpc";
import { inTransaction } from "@signalbox/store";
import { auditEntries } from "@signalbox/store/audit";
import { eq } from "drizzle-orm";
import { namedIn, tellsTargets } from "../audit/named.ts";
import type { Notes } from "../audit/notes.ts";
import { dropTargets, findTargets, saveTargets, type Targets } from "../audit/targets.ts";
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
  begin(path: string, caller: Caller, request: unknown, notes: Notes): Promise<AuditedCall>;
  refused(path: string, caller: Caller, refusal: RpcError): Promise<void>;
}

interface Written {
  id: bigint;
  targets: Targets;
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

  /** Names are looked up before the call, which may rename or remove what they mean. */
  function insert(entry: typeof auditEntries.$inferInsert, request: unknown): Promise<Written> {
    return inTransaction(db, async (tx) => {
      const targets = await findTargets(tx, [namedIn(entry.method, request)]);
      const [row] = await tx
        .insert(auditEntries)
        .values({ ...entry, isIndexed: true })
        .returning({ id: auditEntries.id });
      await saveTargets(tx, row?.id as bigint, targets);
      return { id: row?.id as bigint, targets };
    });
  }

  /** `isWhole` when `found` is all that the call concerned, and whatever else its request named was left as it was. */
  async function reindex({ id, targets }: Written, found: Targets, isWhole: boolean): Promise<void> {
    await saveTargets(
      db,
      id,
      new Map([...found].filter(([key, operations]) => operations.size > 0 || !targets.has(key))),
    );
    if (isWhole)
      await dropTargets(
        db,
        id,
        [...targets.keys()].filter((key) => !found.has(key)),
      );
  }

  return {
    async begin(path, caller, request, notes) {
      const entry = { ...who(path, caller), request: summarise(request) };
      const inserted = insert(entry, request);
      const isUrgent = isEmergencyCall({ settings }, path, request as object);
      /** A power-off cannot wait for the database. Its entry is in the log, and follows in the record if it can. */
      const written = (writing: Promise<unknown>): Promise<unknown> =>
        isUrgent
          ? Promise.race([writing.catch(logFault), sleep(EMERGENCY_WAIT_MS, undefined, { ref: false })])
          : writing;
      if (isUrgent) log.warn({ audit: true, ...entry }, "a forced power-off was requested");
      await written(inserted);
      // The call has been made, so its caller gets the answer even if this fails.
      async function end(outcome: { result: string; message?: string }, response?: unknown): Promise<void> {
        const manifests = [...notes.manifests.values()];
        const asked = manifests.length > 0 ? { manifests, ...entry.request } : entry.request;
        log.info({ audit: true, ...entry, request: asked, ...outcome }, "an audited call ended");
        const isNoted = notes.targets.length > 0;
        async function update(row: Written): Promise<void> {
          await db
            .update(auditEntries)
            .set({ ...outcome, request: asked, response: summarise(response) })
            .where(eq(auditEntries.id, row.id));
          const named = isNoted ? notes.targets : [namedIn(entry.method, tellsTargets(path) && response)];
          await reindex(row, await findTargets(db, named), isNoted && outcome.result === "OK");
        }
        await written(inserted.then(update).catch(logFault));
      }
      return {
        succeeded: (response) => end({ result: "OK" }, response),
        failed: (error) => end(failure(error)),
      };
    },

    async refused(path, caller, refusal) {
      const entry = { ...who(path, caller), ...failure(refusal) };
      log.warn({ audit: true, ...entry }, "a call was denied");
      await db
        .insert(auditEntries)
        .values({ ...entry, isIndexed: true })
        .catch(logFault);
    },
  };
}
