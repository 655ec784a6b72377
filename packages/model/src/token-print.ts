// A job fails long after its token was sent, and the backend may quote the token when the vault has already deleted it.
import { hash } from "node:crypto";
import type { Recogniser } from "./redaction.ts";

const PRINTED_BYTES = 32;

/** Is enough to recognise a token, and does not reveal it. */
export interface TokenPrint {
  length: number;
  /** Of its start alone, since a backend may cut a long token short. */
  digest: string;
}

export function printOf(token: string): TokenPrint {
  const bytes = Buffer.from(token);
  return { length: bytes.length, digest: hash("sha256", bytes.subarray(0, PRINTED_BYTES)) };
}

export function recogniserOf({ length, digest }: TokenPrint): Recogniser {
  const printed = Math.min(length, PRINTED_BYTES);
  return {
    length,
    startsAt: (bytes, at) => hash("sha256", Buffer.from(bytes.slice(at, at + printed), "latin1")) === digest,
  };
}
