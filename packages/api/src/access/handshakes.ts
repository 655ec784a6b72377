// What the API learns of its clients' certificates, for the log and the gauges. Access is decided in caller.ts.
import type { TLSSocket } from "node:tls";
import { peerCertificate, reportCertificate, validityOf, whyUnverified } from "@signalbox/certificates";
import { foreignText } from "@signalbox/model";
import type { AccessRules } from "@signalbox/service/settings";
import type { Logger } from "pino";
import { namesOf } from "./certificate-names.ts";

/** Whoever reaches the port can present a certificate, and must not be able to fill the log. */
const LOG_PAUSE_MS = 10_000;
const MAX_SUBJECT_LENGTH = 256;

export function observeHandshakes(access: Pick<AccessRules, "clients">, log: Logger): (socket: TLSSocket) => void {
  let quietUntil = 0;
  return (socket) => {
    const certificate = peerCertificate(socket);
    if (!certificate) return;
    if (socket.authorized) {
      // An adapter serves no metrics of its own.
      const name = namesOf(socket.getPeerCertificate()).find((one) => access.clients[one] === "dhcp");
      if (!name) return;
      const origin = { use: "dhcp-adapter", source: `${name} at ${socket.remoteAddress}` };
      socket.once("close", reportCertificate({ origin, validity: () => validityOf(certificate) }));
    } else if (performance.now() >= quietUntil) {
      quietUntil = performance.now() + LOG_PAUSE_MS;
      const subject = foreignText((certificate.subject ?? "").slice(0, MAX_SUBJECT_LENGTH));
      log.warn(
        { subject, peer: socket.remoteAddress },
        `a client's certificate is not trusted (${whyUnverified(socket)})`,
      );
    }
  };
}
