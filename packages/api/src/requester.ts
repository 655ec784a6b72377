import type { RpcCall } from "@signalbox/proto/grpc";
import { callerOf } from "./access/guard.ts";

/** Who asks: the client certificate's name, or the person that a proxy or a plaintext caller names. */
export function requesterOf(call: RpcCall): string {
  return callerOf(call).name;
}
