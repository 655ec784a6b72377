import { type RpcCall, RpcError, type RpcHandlers, type Service } from "@signalbox/proto/grpc";
import { type Notes, takingNotes } from "../audit/notes.ts";
import type { AuditedCall, Auditor } from "./auditor.ts";
import { callerOf } from "./guard.ts";
import { ruleFor } from "./rules.ts";

type Handlers = Partial<RpcHandlers<Service>>;
type Handler = (request: { dryRun?: boolean }, call: RpcCall) => unknown;

const beginners = new WeakMap<RpcCall, () => Promise<void>>();

/** For a handler that picks its calls. It must not change or give out anything until this has resolved. */
export async function putOnRecord(call: RpcCall): Promise<void> {
  await beginners.get(call)?.();
}

/** Puts on the record the calls that the rules name. `asStatus` is what a caller learns of an unexpected error. */
export function withAudit(
  service: Service,
  handlers: Handlers,
  auditor: Auditor,
  asStatus: (error: unknown, method: string) => RpcError,
): Handlers {
  const wrapped = Object.entries(handlers as Record<string, Handler>).map(([name, handler]) => {
    const path = service[name]?.path as string;
    const audited = ruleFor(path)?.audited;
    const recorded: Handler = async (request, call) => {
      const caller = callerOf(call);
      if (request.dryRun || (audited === "forAdmin" && caller.role !== "admin")) return handler(request, call);
      const notes: Notes = { targets: [], manifests: new Map() };
      let entry: AuditedCall | undefined;
      beginners.set(call, async () => {
        entry ??= await auditor.begin(path, caller, request, notes);
      });
      if (audited !== "byHandler") await putOnRecord(call);
      try {
        const response = await takingNotes(notes, () => handler(request, call));
        await entry?.succeeded(response);
        return response;
      } catch (error) {
        const refusal = error instanceof RpcError ? error : asStatus(error, name);
        await entry?.failed(refusal);
        throw refusal;
      }
    };
    return [name, audited ? recorded : handler];
  });
  return Object.fromEntries(wrapped);
}
