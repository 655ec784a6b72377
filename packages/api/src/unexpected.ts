import { status } from "@grpc/grpc-js";
import { ServiceUnavailable } from "@signalbox/bus";
import { RpcError } from "@signalbox/proto/grpc";

/** SQLSTATEs of a server that is lost, out of resources, stopping or shut to connections. */
const DATABASE_DOWN = /^(08|53|57|55000)/;
/** pg gives these no code. */
const CONNECTION_LOST = /^Connection terminated|^timeout exceeded when trying to connect|is not queryable$/;

function isDatabaseDown(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code = "", syscall } = error as NodeJS.ErrnoException;
  if (DATABASE_DOWN.test(code) || CONNECTION_LOST.test(error.message)) return true;
  if (syscall && ["connect", "getaddrinfo", "read", "write"].includes(syscall)) return true;
  return isDatabaseDown(error instanceof AggregateError ? error.errors[0] : error.cause);
}

/** What a caller learns of an error that no handler meant. Its own words can hold SQL and values, so they stay out. */
export function statusOfUnexpected(error: unknown): RpcError {
  if (error instanceof ServiceUnavailable) return new RpcError(status.UNAVAILABLE, error.message);
  if (isDatabaseDown(error)) return new RpcError(status.UNAVAILABLE, "the database does not answer");
  return new RpcError(status.INTERNAL, "internal error; the component manager's log has the cause");
}
