import { status } from "@grpc/grpc-js";
import { RpcError } from "@signalbox/proto/grpc";

/** A status travels in a header, and clients drop the connection over one that is too long. */
const MAX_QUOTED = 80;

/** A caller's text, fit to repeat in a refusal. Never for a secret. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

export function invalid(field: string, cause: string): RpcError {
  return new RpcError(status.INVALID_ARGUMENT, `${field}: ${cause}`);
}

export function notFound(message: string): RpcError {
  return new RpcError(status.NOT_FOUND, message);
}

export function alreadyExists(message: string): RpcError {
  return new RpcError(status.ALREADY_EXISTS, message);
}

export function failedPrecondition(message: string): RpcError {
  return new RpcError(status.FAILED_PRECONDITION, message);
}
