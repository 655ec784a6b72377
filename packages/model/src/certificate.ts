// The certificates that a site depends on, as `certificate list` shows them.

export const LOADED_KINDS = ["ca", "server", "client"] as const;
export const CERTIFICATE_KINDS = [...LOADED_KINDS, "nvos", "bmc"] as const;
export type CertificateKind = (typeof CERTIFICATE_KINDS)[number];

/** A process reports this often even if nothing has changed, and is taken to be gone after three times as long. */
export const REPORT_CERTIFICATES_MS = 60_000;
export const MAX_LOADED_CERTIFICATES = 200;

export interface CertificateFacts {
  fingerprint: string;
  subject: string;
  issuer: string;
  notBefore: Date;
  notAfter: Date;
  /** Empty for a switch's. */
  keyId: string;
}

/** One that a process has read from a file, or that one of its servers presents. */
export interface LoadedCertificate {
  kind: (typeof LOADED_KINDS)[number];
  use: string;
  source: string;
  certificate: CertificateFacts;
  observedAt: Date;
}
