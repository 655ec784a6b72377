// A job fails long after its secrets were sent, and the backend may quote them in its reason.
import { hash } from "node:crypto";
import { foreignText } from "@signalbox/model";

/** Recognises a token after the vault has deleted it, and does not reveal it. */
export interface TokenPrint {
  length: number;
  /** Of its start alone, since a long reason is cut short, and a token with it. */
  digest: string;
}

const START = 32;
const REDACTED = "[redacted]";

export function printOf(token: string): TokenPrint {
  return { length: token.length, digest: hash("sha256", token.slice(0, START)) };
}

function withoutToken(text: string, { length, digest }: TokenPrint): string {
  let clean = "";
  for (let at = 0; at < text.length; ) {
    const isToken = hash("sha256", text.slice(at, at + Math.min(length, START))) === digest;
    clean += isToken ? REDACTED : text[at];
    at += isToken ? length : 1;
  }
  return clean;
}

/** Also takes the login and the query out of any address, since those of a manifest can be signed. */
export function redactReason(reason: string, passwords: string[], token: TokenPrint | null): string {
  return foreignText(token ? withoutToken(reason, token) : reason, passwords)
    .replace(/(:\/\/)[^\s/]+@/g, `$1${REDACTED}@`)
    .replace(/(:\/\/[^\s?]+\?)[^\s"')]+/g, `$1${REDACTED}`);
}
