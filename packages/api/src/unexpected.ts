import { status } from "@grpc/grpc-js";
import { ServiceUnavailable } from "@signalbox/bus";
import { OUTAGES } from "@signalbox/model";
import { RpcError } from "@signalbox/proto/grpc";
import { databaseOutage } from "@signalbox/store";

/** What a caller learns of an error that no handler meant. Its own words can hold SQL and values, so they stay out. */
export function statusOfUnexpected(error: unknown): RpcError {
  if (error instanceof ServiceUnavailable) return new RpcError(status.UNAVAILABLE, error.message);
  const outage = databaseOutage(error);
  if (outage) return new RpcError(status.UNAVAILABLE, OUTAGES[outage].message);
  return new RpcError(status.INTERNAL, "internal error; the component manager's log has the cause");
}
