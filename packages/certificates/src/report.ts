// What a process says about its certificates. Like its gauges, they are gathered in one place, wherever they are used.
import type { X509Certificate } from "node:crypto";
import type { LoadedCertificate } from "@signalbox/model";
import { type Gauge, gauge, reportGauges, type Sample } from "@signalbox/telemetry";
import type { Logger } from "pino";
import type { Validity } from "./validity.ts";

/** These are the labels of its gauges, and fields of its log lines. */
export interface Origin {
  /** The connections that it is for, such as `nats`. */
  use: string;
  /** Its file, or the peer that presents it. */
  source: string;
}

export interface InUse {
  origin: Origin;
  kind: LoadedCertificate["kind"];
  certificate: X509Certificate;
  /** For a server's, which may have changed since. */
  observedAt?: Date;
}

export interface Reported {
  origin: Origin;
  validity(): Validity;
  /** Whether its files have changed into something that was not taken up. A peer's has none. */
  isRefused?(): boolean;
  /** For `certificate list`. */
  inUse?(): InUse[];
}

const logs = new Set<Logger>();
const reported = new Set<Reported>();

/** Sends this process's lines about certificates to `log`. The function it returns ends that. */
export function logCertificates(log: Logger): () => void {
  logs.add(log);
  return () => void logs.delete(log);
}

export function say(level: "info" | "warn" | "error", origin: Origin, message: string): void {
  for (const log of logs) log[level](origin, message);
}

function gauges(): Gauge[] {
  // Of several with the same labels, the map keeps the last, which is the first to run out.
  const latestFirst = [...reported].sort((a, b) => b.validity().to.getTime() - a.validity().to.getTime());
  const distinct = [...new Map(latestFirst.map((one) => [`${one.origin.use} ${one.origin.source}`, one])).values()];
  const times = (end: keyof Validity): Sample[] =>
    distinct.map(({ validity, origin }) => [validity()[end].getTime() / 1000, { ...origin }]);
  return [
    gauge("signalbox_certificate_expiry_timestamp_seconds", "When a certificate in use expires", times("to")),
    gauge("signalbox_certificate_start_timestamp_seconds", "When a certificate in use became valid", times("from")),
    gauge(
      "signalbox_certificate_file_refused",
      "1 while a certificate's files hold something that was not taken up",
      distinct.flatMap(({ isRefused, origin }): Sample[] => (isRefused ? [[Number(isRefused()), { ...origin }]] : [])),
    ),
  ];
}

reportGauges(async () => gauges());

/** Gives a certificate its gauges. The function it returns takes them away again. */
export function reportCertificate(certificate: Reported): () => void {
  reported.add(certificate);
  return () => void reported.delete(certificate);
}

export const certificatesInUse = (): InUse[] => [...reported].flatMap((one) => one.inUse?.() ?? []);
