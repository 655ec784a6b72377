import { type RpcFailure, rpcFailure } from "@signalbox/client";

/** An answer other than success, with a message for the person. */
export class Refusal extends Error {
  readonly statusCode: number;

  constructor(statusCode: number, message: string) {
    super(message);
    this.statusCode = statusCode;
  }
}

const STATUS_CODES: Partial<Record<RpcFailure["code"], number>> = {
  INVALID_ARGUMENT: 400,
  PERMISSION_DENIED: 403,
  NOT_FOUND: 404,
  ALREADY_EXISTS: 409,
  FAILED_PRECONDITION: 409,
  UNIMPLEMENTED: 409,
  RESOURCE_EXHAUSTED: 429,
};

function refusalFor({ code, message }: RpcFailure): Refusal {
  if (code === "DEADLINE_EXCEEDED")
    return new Refusal(504, "The API did not answer in time. A change may still be made.");
  return new Refusal(
    STATUS_CODES[code] ?? 502,
    code === "UNAVAILABLE" ? `The API is unavailable: ${message}` : message,
  );
}

/** Throws the refusal that a failed call to the API stands for. */
export function refuseAsApi(error: unknown): never {
  const failure = rpcFailure(error);
  throw failure ? refusalFor(failure) : error;
}
