import { type ServiceError, status } from "@grpc/grpc-js";
import { Refusal } from "@signalbox/proto/api";
import { REFUSAL_TRAILER } from "@signalbox/proto/grpc";

export interface RpcFailure {
  /** The gRPC status by name, such as NOT_FOUND. */
  code: keyof typeof status;
  message: string;
  /** Set when the API refused the call: the problem code, what is in the way, and what to do next. */
  refusal?: Refusal;
  /** Set when the request may have started work. Sending it again with this id is safe. */
  requestId?: string;
}

/** The status of a failed call; undefined for any other error. */
export function rpcFailure(error: unknown): RpcFailure | undefined {
  if (!(error instanceof Error && "details" in error && "code" in error && typeof error.code === "number")) return;
  const [trailer] = (error as Partial<ServiceError>).metadata?.get(REFUSAL_TRAILER) ?? [];
  return {
    code: status[error.code] as RpcFailure["code"],
    message: String(error.details),
    ...(trailer instanceof Buffer && { refusal: Refusal.decode(trailer) }),
    ...("requestId" in error && { requestId: String(error.requestId) }),
  };
}

/** Long enough for the API to restart. The work goes on meanwhile. */
const OUTAGE_MS = 30_000;

/** Whether a wait should ask again. `answeredAt` is the `Date.now()` of its last answer. */
export function isPassingOutage(error: unknown, answeredAt: number): boolean {
  return rpcFailure(error)?.code === "UNAVAILABLE" && Date.now() - answeredAt < OUTAGE_MS;
}
