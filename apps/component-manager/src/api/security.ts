import { readFileSync } from "node:fs";
import { ServerCredentials } from "@grpc/grpc-js";
import type { Settings } from "@signalbox/service/settings";

/** Asks for a client certificate, but leaves the verdict to each call, since some methods need none. */
class OptionalClientCertificate extends ServerCredentials {
  constructor(tls: Settings["tls"]) {
    const read = (...paths: (string | undefined)[]): Buffer[] =>
      paths.flatMap((path) => (path ? [readFileSync(path)] : []));
    super(
      { requestCert: true, rejectUnauthorized: false },
      {
        cert: read(tls.identity_pemfile_path),
        key: read(tls.identity_keyfile_path),
        ca: read(tls.root_cafile_path, tls.admin_root_cafile_path),
      },
    );
  }

  _equals(other: ServerCredentials): boolean {
    return this === other;
  }
}

export function listenerCredentials({ listen_mode, tls }: Settings): ServerCredentials {
  return listen_mode === "tls" ? new OptionalClientCertificate(tls) : ServerCredentials.createInsecure();
}

/** These say nothing about the site's switches. */
const OPEN_METHODS = /^\/(forge\.Forge\/Version$|grpc\.health\.|grpc\.reflection\.)/;

export function needsCertificate({ listen_mode }: Settings, methodPath: string): boolean {
  return listen_mode === "tls" && !OPEN_METHODS.test(methodPath);
}
