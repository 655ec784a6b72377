// Tells the site which certificates this process has in use, for `certificate list`.
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import {
  errorMessage,
  type LoadedCertificate,
  MAX_LOADED_CERTIFICATES,
  REPORT_CERTIFICATES_MS,
} from "@signalbox/model";
import type { Logger } from "pino";
import { factsOf } from "./describe.ts";
import { every } from "./every.ts";
import { certificatesInUse, type InUse } from "./report.ts";

const LOOK_MS = 1_000;
const RETRY_MS = 10_000;
/** A server that is away must not hold up a stop. What is not withdrawn lapses by itself. */
const WITHDRAW_MS = 500;

export type SendLoaded = (replica: string, certificates: LoadedCertificate[]) => Promise<unknown>;

/** A file with all the system's CAs is cut short, at the cost of those that last longest. */
function describe(inUse: InUse[]): LoadedCertificate[] {
  const loaded = inUse.flatMap(({ origin, kind, certificate: x509, observedAt = new Date() }) => {
    const certificate = factsOf(x509);
    return certificate ? { ...origin, kind, certificate, observedAt } : [];
  });
  const endOf = ({ certificate }: LoadedCertificate): number => certificate.notAfter.getTime();
  return loaded.sort((a, b) => endOf(a) - endOf(b)).slice(0, MAX_LOADED_CERTIFICATES);
}

/** Sends at each change and once a minute, and sends an empty list at the end. A process with none sends nothing. */
export function reportLoaded(send: SendLoaded, log: Pick<Logger, "debug">): AsyncDisposable {
  const replica = `${hostname()}/${process.pid}`;
  const closed = new AbortController();
  let sent = "";
  let dueAt = 0;
  let sending: Promise<unknown> = Promise.resolve();

  function trySending(certificates: LoadedCertificate[]): Promise<unknown> {
    dueAt = performance.now() + REPORT_CERTIFICATES_MS;
    return send(replica, certificates).catch((error: unknown) => {
      log.debug(`cannot report the certificates in use: ${errorMessage(error)}`);
      dueAt = performance.now() + RETRY_MS;
    });
  }

  void every(LOOK_MS, closed.signal, async () => {
    const inUse = certificatesInUse();
    const present = inUse
      .map(({ certificate }) => certificate.fingerprint256)
      .sort()
      .join();
    if (present === sent && (present === "" || performance.now() < dueAt)) return;
    sent = present;
    sending = trySending(describe(inUse));
    await sending;
  });
  return {
    async [Symbol.asyncDispose](): Promise<void> {
      closed.abort();
      if (sent) await Promise.race([sending.then(() => trySending([])), sleep(WITHDRAW_MS, undefined, { ref: false })]);
    },
  };
}
