// Applies the rules. The verdict comes with a call's headers, so a stranger's request is never read. The rules can
// change, so it is given again when the request is whole, and for as long as a stream lasts.
import { type Metadata, ServerInterceptingCall, type ServerInterceptor, status } from "@grpc/grpc-js";
import { includesRole } from "@signalbox/model";
import type { RpcCall, RpcError } from "@signalbox/proto/grpc";
import type { Settings } from "@signalbox/service/settings";
import type { Auditor } from "./auditor.ts";
import { type Caller, denied, identify } from "./caller.ts";
import type { Listener } from "./listener.ts";
import { ruleFor } from "./rules.ts";

const RECHECK_MS = 1_000;

/** A call's headers are the one object that reaches its handler from here. */
const callers = new WeakMap<Metadata, Caller>();

export function callerOf(call: Pick<RpcCall, "metadata">): Caller {
  return callers.get(call.metadata) as Caller;
}

function whyDenied(path: string, { name, role, refusal }: Caller): RpcError | undefined {
  const rule = ruleFor(path);
  if (!rule) return denied(`${path} has no rule in the component manager's api/access/rules.ts`);
  if (!rule.needs || (role && (includesRole(role, rule.needs) || role === rule.alsoFor))) return undefined;
  const needs = rule.alsoFor ? `${rule.needs} or ${rule.alsoFor}` : rule.needs;
  return refusal ?? denied(`${path.split("/")[2]} needs the role ${needs}, and ${name} has the role ${role}`);
}

export function guard(settings: Settings, listener: Listener, auditor: Auditor): ServerInterceptor {
  return ({ path, responseStream }, call) => {
    const certificate = call.getAuthContext().sslPeerCertificate;
    let headers: Metadata;
    let recheck: NodeJS.Timeout | undefined;
    let hasEnded = false;

    function end(): void {
      hasEnded = true;
      clearInterval(recheck);
    }

    async function refuse(caller: Caller, refusal: RpcError): Promise<void> {
      end();
      // A stranger is not audited, or anyone who can reach the port could fill the database.
      if (refusal.code !== status.UNAUTHENTICATED && ruleFor(path)?.audited)
        await auditor.refused(path, caller, refusal);
      call.sendStatus({ code: refusal.code, details: refusal.message });
    }

    function isAllowed(): boolean {
      if (hasEnded) return false;
      const caller = identify(certificate, headers, settings, listener);
      callers.set(headers, caller);
      const refusal = whyDenied(path, caller);
      if (refusal) void refuse(caller, refusal);
      return !refusal;
    }

    return new ServerInterceptingCall(call, {
      start: (listen) =>
        listen({
          onReceiveMetadata(metadata, next): void {
            headers = metadata;
            if (!isAllowed()) return;
            if (responseStream && certificate) recheck = setInterval(isAllowed, RECHECK_MS).unref();
            next(metadata);
          },
          // The handler starts only now, and a client chooses how long after its headers that is.
          onReceiveHalfClose(next): void {
            if (isAllowed()) next();
          },
          onCancel: end,
        }),
    });
  };
}
