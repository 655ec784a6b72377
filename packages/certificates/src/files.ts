// The one way in which a process loads certificates, keys and CAs, and keeps them current.
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createSecureContext, type SecureContext } from "node:tls";
import { errorMessage } from "@signalbox/model";
import { every } from "./every.ts";
import { type Held, hold, type Reading } from "./held.ts";
import { reportCertificate } from "./report.ts";

/** Files are polled, because Kubernetes swaps a link above them, which a watch on them would miss. */
const POLL_MS = 1_000;

export interface TlsPaths {
  ca?: string;
  cert?: string;
  key?: string;
}

export interface Pem {
  readonly ca?: Buffer;
  readonly cert?: Buffer;
  readonly key?: Buffer;
}

export interface WatchedTls extends Disposable {
  /** Its properties always give what is in use, so a library that reads them for each connection needs nothing more. */
  pem: Pem;
  /** What is in use, for one new connection. */
  context(): SecureContext;
  onChange(listener: () => void): void;
  /** Adds to the words of a failure which of these certificates do not hold. Peers seldom say why they refuse one. */
  explain(failure: string): string;
}

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? errorMessage(error);

export function readNow(path: string): Reading {
  try {
    return readFileSync(path);
  } catch (error) {
    return codeOf(error);
  }
}

export const readLater = (path: string): Promise<Reading> => readFile(path).catch(codeOf);

function holdFiles(use: string, paths: string[]): Held {
  try {
    return hold(use, paths, paths.map(readNow));
  } catch (error) {
    throw new Error(`the TLS files for ${use} cannot be used: ${errorMessage(error)}`);
  }
}

/** Throws if a file is damaged. The CAs and the identity are taken up apart, so that a fault in one holds up no other. */
export function watchTls(use: string, { ca, cert, key }: TlsPaths, pollMs = POLL_MS): WatchedTls {
  if (!cert !== !key) throw new Error(`the TLS files for ${use} cannot be used: a certificate and its key go together`);
  const authorities = ca ? holdFiles(use, [ca]) : undefined;
  const identity = cert && key ? holdFiles(use, [cert, key]) : undefined;
  const parts = [authorities, identity].filter((part) => part !== undefined);
  const pem: Pem = {
    get ca() {
      return authorities?.contents()[0];
    },
    get cert() {
      return identity?.contents()[0];
    },
    get key() {
      return identity?.contents()[1];
    },
  };
  const listeners: (() => void)[] = [];
  let context: SecureContext | undefined;

  const closed = new AbortController();
  for (const part of parts) {
    closed.signal.addEventListener("abort", reportCertificate(part));
    void every(pollMs, closed.signal, async () => {
      const readings = await Promise.all(part.paths.map(readLater));
      if (closed.signal.aborted || !part.offer(readings)) return;
      context = undefined;
      for (const listener of listeners) listener();
    });
  }

  return {
    pem,
    context: () => (context ??= createSecureContext({ ...pem })),
    onChange: (listener) => void listeners.push(listener),
    explain: (failure) => [failure, ...parts.flatMap((part) => part.lapse() ?? [])].join("; "),
    [Symbol.dispose]: () => closed.abort(),
  };
}
