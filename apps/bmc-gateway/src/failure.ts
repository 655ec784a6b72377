import type { BmcFailureKind } from "@signalbox/proto/internal";

type FailureKind = keyof typeof BmcFailureKind;

/** Trouble with one BMC, worded for an operator. Any other error is trouble on our side. */
export class BmcError extends Error {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export const badAnswer = (message: string): BmcError => new BmcError("BAD_ANSWER", message);

/** The request left, and no whole answer came back. An action may have been carried out. */
export class NoReply extends BmcError {}

/** The BMC does not offer what was asked for, or does not say which of its parts is meant. */
export class Unsupported extends Error {}

export class UntrustedCertificate extends BmcError {
  readonly fingerprint: string;

  constructor(kind: FailureKind, why: string, fingerprint: string) {
    super(kind, `the BMC's certificate is not trusted: ${why}`);
    this.fingerprint = fingerprint;
  }
}
