import { Metadata, status } from "@grpc/grpc-js";
import {
  type NextAction,
  type ProblemCode,
  type RackState,
  type Refusal,
  type SwitchState,
  whyUnrecognized,
} from "@signalbox/model";
import { Refusal as RefusalMessage, type RequestResult } from "@signalbox/proto/api";
import { REFUSAL_TRAILER, RpcError } from "@signalbox/proto/grpc";

/** A status travels in a header, and clients drop the connection over one that is too long. */
const MAX_QUOTED = 80;

/** A caller's text, fit to repeat in a refusal. Never for a secret. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

export class InvalidField extends RpcError {
  /** What is wrong, without the field's name. */
  readonly reason: string;

  constructor(field: string, reason: string) {
    super(status.INVALID_ARGUMENT, `${field}: ${reason}`);
    this.reason = reason;
  }
}

export function invalid(field: string, reason: string): RpcError {
  return new InvalidField(field, reason);
}

export function exhausted(message: string): RpcError {
  return new RpcError(status.RESOURCE_EXHAUSTED, message);
}

export function notFound(message: string): RpcError {
  return new RpcError(status.NOT_FOUND, message);
}

export function alreadyExists(message: string): RpcError {
  return refusalError({ code: "inUse", message }, status.ALREADY_EXISTS);
}

/** Refuses a whole call. The status is given where NICo, or an earlier release, answers with another. */
export function refusalError({ message, ...details }: Refusal, code: status = status.FAILED_PRECONDITION): RpcError {
  const trailers = new Metadata();
  trailers.set(REFUSAL_TRAILER, Buffer.from(RefusalMessage.encode(details).finish()));
  return new RpcError(code, message, trailers);
}

/** Reads back what `refusalError` wrote, for a rack's refusal that is passed on as part of another answer. */
export function readRefusal({ message, metadata }: RpcError): Refusal {
  const [trailer] = metadata.get(REFUSAL_TRAILER);
  return { code: "rejected", ...(trailer && RefusalMessage.decode(trailer as Buffer)), message } as Refusal;
}

/** For a request whose effect depends on the state. `name` is how the refusal names the switch or rack. */
export function requireKnownState({ state }: { state: SwitchState | RackState }, name: string): void {
  const refusal = whyUnrecognized(state, name);
  if (refusal) throw refusalError(refusal);
}

/** The request is well formed, but the state of the site does not allow it. */
export function failedPrecondition(code: ProblemCode, message: string, nextAction?: NextAction): RpcError {
  return refusalError({ code, message, nextAction });
}

/** A refusal as the fields of one switch's RequestResult. */
export function refusalFields(refusal: Refusal | undefined): Pick<RequestResult, "refusal" | keyof RefusalMessage> {
  const { message = "", ...details } = refusal ?? {};
  return { refusal: message, ...details };
}
