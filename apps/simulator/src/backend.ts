// What every call to RMS or NSM passes through: time catches up, the call is counted, and faults may strike.
import { setTimeout as sleep } from "node:timers/promises";
import { status, type UntypedServiceImplementation } from "@grpc/grpc-js";
import {
  type RequestOf,
  type ResponseOf,
  type RpcCall,
  RpcError,
  type RpcHandlers,
  rpcImplementation,
  type Service,
} from "@signalbox/proto/grpc";
import { FaultKind, type JobKind } from "@signalbox/proto/simulator";
import type { Fault } from "./faults.ts";
import type { Tray } from "./tray.ts";
import type { World } from "./world.ts";

/** Handlers are synchronous, so that no other request sees a call half done. */
export type Handlers<S extends Service> = {
  [Name in keyof S]: (request: RequestOf<S[Name]>) => ResponseOf<S[Name]>;
};

export interface Backend<S extends Service> {
  service: S;
  handlers: Handlers<S>;
  /** The calls that change a switch, each with the kind of job it starts. */
  changes: Partial<Record<keyof S, JobKind>>;
  /** The switches that a request concerns. */
  traysOf(request: RequestOf<S[keyof S]>): (Tray | undefined)[];
}

export const rpcName = ({ path }: { path: string }): string => path.slice(path.lastIndexOf("/") + 1);

export const invalid = (message: string): RpcError => new RpcError(status.INVALID_ARGUMENT, message);

const SLOW_SECONDS = 10;
/** Any other RPC counts as a change, so that a new one cannot be overlooked. */
const READING = /^(Get|BatchGet|List|Compare)/;

const lost = (fault: Fault): RpcError => new RpcError(status.UNAVAILABLE, fault.message || "connection reset");

const cleared = (fault: Fault): Promise<void> => new Promise((resolve) => fault.onClear.push(resolve));

export function serveBackend<S extends Service>(world: World, backend: Backend<S>): UntypedServiceImplementation {
  const { clock, faults, settings } = world;
  const wrap = (name: keyof S, rpc: string) => {
    return async (request: RequestOf<S[keyof S]>, call: RpcCall): Promise<unknown> => {
      clock.catchUp();
      world.countCall(rpc);
      if (!READING.test(rpc)) world.countChange(rpc);
      if (settings.unimplemented.has(rpc)) throw new RpcError(status.UNIMPLEMENTED, `${rpc} is not implemented`);
      const jobKind = backend.changes[name];
      const strike = (kind: FaultKind, onlyByName = jobKind === undefined): Fault | undefined =>
        faults.has(kind)
          ? faults.strike(kind, { trays: backend.traysOf(request), jobKind, rpc, onlyByName })
          : undefined;

      const callHangs = strike(FaultKind.CALL_HANGS, false);
      if (callHangs) {
        await cleared(callHangs);
        if (call.cancelled) throw lost(callHangs);
      }
      const slow = strike(FaultKind.CALL_SLOW, false);
      if (slow) {
        await Promise.race([cleared(slow), sleep((Number(slow.message) || SLOW_SECONDS) * 1000, null, { ref: false })]);
        clock.catchUp();
      }
      const requestLost = strike(FaultKind.REQUEST_LOST);
      if (requestLost) throw lost(requestLost);

      const response = backend.handlers[name](request);

      const replyHangs = strike(FaultKind.REPLY_HANGS);
      if (replyHangs) await cleared(replyHangs);
      const replyLost = strike(FaultKind.REPLY_LOST);
      if (replyLost) throw lost(replyLost);
      return response;
    };
  };
  const wrapped = Object.entries(backend.service).map(([name, method]) => [name, wrap(name, rpcName(method))]);
  return rpcImplementation(backend.service, Object.fromEntries(wrapped) as RpcHandlers<S>);
}
