import type { RpcCall } from "@signalbox/proto/grpc";
import { denied } from "../access/caller.ts";
import { callerOf } from "../access/guard.ts";

/** Whether a request may pass holds. The audit record keeps the field with the rest of the request. */
export function overridesHolds({ overrideHolds = false }: { overrideHolds?: boolean }, call: RpcCall): boolean {
  const { name, role } = callerOf(call);
  if (overrideHolds && role !== "admin")
    throw denied(`override_holds needs the role admin, and ${name} has the role ${role}`);
  return overrideHolds;
}
