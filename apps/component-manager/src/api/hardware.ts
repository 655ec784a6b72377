import { status } from "@grpc/grpc-js";
import { RpcError } from "@signalbox/proto/grpc";
import type { Backend } from "../backends/backend.ts";
import type { DirectOperations } from "../direct/operations.ts";

/** What handlers that reach a switch are given. A site with no component manager has none. */
export interface Hardware {
  backend: Backend;
  direct: DirectOperations;
}

export function unimplemented(message: string): RpcError {
  return new RpcError(status.UNIMPLEMENTED, message);
}

export function requireHardware(hardware: Hardware | undefined): Hardware {
  if (!hardware) throw unimplemented("the site has no component manager: its site file has no [component_manager]");
  return hardware;
}
