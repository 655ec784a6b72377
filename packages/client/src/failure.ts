import { status } from "@grpc/grpc-js";

export interface RpcFailure {
  /** The gRPC status by name, such as NOT_FOUND. */
  code: keyof typeof status;
  message: string;
}

/** The status of a failed call; undefined for any other error. */
export function rpcFailure(error: unknown): RpcFailure | undefined {
  if (!(error instanceof Error && "details" in error && "code" in error && typeof error.code === "number")) return;
  return { code: status[error.code] as RpcFailure["code"], message: String(error.details) };
}
