// The listener's TLS. Its files are read again when they change, so a renewed certificate or CA needs no restart.
import { X509Certificate } from "node:crypto";
import { readFileSync, unwatchFile, watchFile } from "node:fs";
import { createSecureContext, type SecureContextOptions } from "node:tls";
import { ServerCredentials } from "@grpc/grpc-js";
import { errorMessage } from "@signalbox/model";
import { type Settings, SettingsError } from "@signalbox/service/settings";
import type { Logger } from "pino";

const POLL_MS = 1_000;
const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

export interface Listener {
  credentials: ServerCredentials;
  /** Whether this certificate is signed by a CA that is only in `admin_root_cafile_path`. */
  isFromAdminCa(certificate: Buffer): boolean;
  close(): void;
}

interface TlsFiles {
  context: SecureContextOptions;
  adminCas: X509Certificate[];
}

function readAuthorities(path: string | undefined): X509Certificate[] {
  if (!path) return [];
  const found = readFileSync(path, "utf8").match(PEM_CERTIFICATE);
  if (!found) throw new Error(`${path} holds no PEM certificate`);
  return found.map((pem) => new X509Certificate(pem));
}

/** Throws unless the files are whole and belong together, which they do not in the middle of a renewal. */
function load(tls: Settings["tls"]): TlsFiles {
  const [roots, admins] = [readAuthorities(tls.root_cafile_path), readAuthorities(tls.admin_root_cafile_path)];
  const context = {
    cert: readAuthorities(tls.identity_pemfile_path).join(""),
    key: [readFileSync(tls.identity_keyfile_path as string)],
    ca: [...roots, ...admins].map(String),
  };
  createSecureContext(context);
  // A CA in both files signs everybody's certificates, and must not make them all admins.
  return { context, adminCas: admins.filter((ca) => !roots.some((root) => root.publicKey.equals(ca.publicKey))) };
}

/** Asks for a client certificate, but leaves the verdict to each call, since some methods need none. */
class OptionalClientCertificate extends ServerCredentials {
  constructor(context: SecureContextOptions) {
    super({ requestCert: true, rejectUnauthorized: false }, context);
  }

  replace(context: SecureContextOptions): void {
    this.updateSecureContextOptions(context);
  }

  _equals(other: ServerCredentials): boolean {
    return this === other;
  }
}

export function openListener({ listen_mode, tls }: Settings, log: Logger): Listener {
  if (listen_mode !== "tls")
    return { credentials: ServerCredentials.createInsecure(), isFromAdminCa: () => false, close() {} };

  let loaded: TlsFiles;
  try {
    loaded = load(tls);
  } catch (error) {
    throw new SettingsError(`cannot use the files in [tls]: ${errorMessage(error)}`);
  }
  const credentials = new OptionalClientCertificate(loaded.context);

  function reload(): void {
    try {
      loaded = load(tls);
      credentials.replace(loaded.context);
      log.info("reloaded the API's certificates");
    } catch (error) {
      log.warn({ err: error }, "cannot use the changed files in [tls]; keeping the certificates in use");
    }
  }

  // Polled, because Kubernetes swaps a link above the files, which a watch on them would miss.
  const paths = new Set(Object.values(tls).filter(Boolean));
  for (const path of paths) watchFile(path, { interval: POLL_MS, persistent: false }, reload);
  return {
    credentials,
    isFromAdminCa: (raw) => loaded.adminCas.some(({ publicKey }) => new X509Certificate(raw).verify(publicKey)),
    close(): void {
      for (const path of paths) unwatchFile(path, reload);
    },
  };
}
