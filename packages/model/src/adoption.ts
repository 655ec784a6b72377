// Taking over switches and racks that are in service, with reads alone (X41).
import type { MtlsService } from "./mtls.ts";

/**
 * The intent to adopt. It is stored with the expected switch or rack, in the import's own transaction, so it outlives
 * the switch's record and nothing ever sees the one without the other.
 */
export interface Adoption {
  requestedAt: string;
}

/** What a switch keeps of its adoption. Its findings are with those of the checks. */
export interface AdoptedSwitch {
  /** When NVUE was last asked. Null before the first time, and when a new reading is wanted. */
  readAt: string | null;
  /** Readings in a row that learned nothing. */
  failures: number;
  /** Then no backend is asked about the switch for the adoption, since more refusals could lock the account. */
  isLoginRefused: boolean;
  /** Null when it could not be read. */
  isClusterEnabled: boolean | null;
}

export const UNREAD_SWITCH: AdoptedSwitch = {
  readAt: null,
  failures: 0,
  isLoginRefused: false,
  isClusterEnabled: null,
};

/** What a rack keeps of its adoption. */
export interface AdoptedRack {
  /** When its fabric was last read, and for which switches. */
  readAt: string;
  switchIds: string[];
  /** Readings in a row that learned nothing. */
  failures: number;
  findings: string[];
}

/** Why an entry of a history is there, where its state does not say. */
export type HistoryNote = "adopted";

/** The ids of the certificates that a service is bound to. Null is unbound. */
export interface Binding {
  certificate: string | null;
  caCertificate: string | null;
}

/** What NVUE says of a tray's part in a fabric. Whatever could not be read is left out. */
export interface ServiceReading {
  bindings: Partial<Record<MtlsService, Binding>>;
  isClusterEnabled?: boolean;
}
