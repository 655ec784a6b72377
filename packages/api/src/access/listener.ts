// The listener's TLS. A renewed certificate or CA counts with no restart, and a CA that is dropped also for open connections.
import { constants, type X509Certificate } from "node:crypto";
import type { SecureContextOptions, TLSSocket, TlsOptions } from "node:tls";
import { ServerCredentials } from "@grpc/grpc-js";
import { certificatesIn, watchTls } from "@signalbox/certificates";
import type { Settings } from "@signalbox/service/settings";
import type { Logger } from "pino";
import { observeHandshakes } from "./handshakes.ts";
import { Peers } from "./peers.ts";

export interface Listener {
  credentials: ServerCredentials;
  peers: Peers;
  close(): void;
}

/** Asks for a client certificate, but leaves the verdict to each call, since some methods need none. */
class OptionalClientCertificate extends ServerCredentials {
  constructor(context: SecureContextOptions, onHandshake: (socket: TLSSocket) => void) {
    const options: TlsOptions = {
      requestCert: true,
      rejectUnauthorized: false,
      // gRPC hands out neither its server nor a certificate that did not verify. This is called on each new socket.
      ALPNCallback(this: TLSSocket, { protocols }) {
        this.once("secure", () => onHandshake(this));
        return protocols.find((protocol) => protocol === "h2");
      },
    };
    super(options, context);
  }

  replace(context: SecureContextOptions): void {
    this.updateSecureContextOptions(context);
  }

  _equals(other: ServerCredentials): boolean {
    return this === other;
  }
}

export function openListener({ listen_mode, tls, signalbox }: Settings, log: Logger): Listener {
  const peers = new Peers();
  if (listen_mode !== "tls") return { credentials: ServerCredentials.createInsecure(), peers, close() {} };

  using opening = new DisposableStack();
  const identity = { cert: tls.identity_pemfile_path, key: tls.identity_keyfile_path };
  const own = opening.use(watchTls("api", { ...identity, ca: tls.root_cafile_path }));
  const admin = opening.use(watchTls("api", { ca: tls.admin_root_cafile_path }));

  function load(): SecureContextOptions {
    const casIn = (path = "", content?: Buffer): X509Certificate[] =>
      content ? certificatesIn({ path, content }) : [];
    const roots = casIn(tls.root_cafile_path, own.pem.ca);
    const admins = casIn(tls.admin_root_cafile_path, admin.pem.ca);
    peers.trust(roots, admins);
    // Sessions are not resumed, because a client that resumes one shows no chain by which to judge it later.
    const secureOptions = constants.SSL_OP_NO_TICKET;
    return { cert: own.pem.cert, key: own.pem.key, ca: [...roots, ...admins].map(String), secureOptions };
  }

  const observe = observeHandshakes(signalbox.access, log);
  const credentials = new OptionalClientCertificate(load(), (socket) => {
    if (socket.authorized) peers.meet(socket);
    observe(socket);
  });
  for (const files of [own, admin]) files.onChange(() => credentials.replace(load()));
  const watching = opening.move();
  return {
    credentials,
    peers,
    close: () => watching.dispose(),
  };
}
