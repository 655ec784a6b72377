// Taking over switches and racks that are in service, with reads alone (X41).
import type { BackoffLimits } from "./backoff.ts";
import type { BringUpStep } from "./bring-up.ts";
import type { MtlsService } from "./mtls.ts";
import type { NicoRackRecord, NicoSwitchRecord } from "./nico.ts";

/**
 * The intent to adopt. It is stored with the expected switch or rack, in the import's own transaction, so it outlives
 * the switch's record and nothing ever sees the one without the other.
 */
export interface Adoption {
  requestedAt: string;
  nicoSwitch?: NicoSwitchRecord;
  nicoRack?: NicoRackRecord;
}

/** What a switch keeps of its adoption. Its findings are with those of the checks. */
export interface AdoptedSwitch {
  /** When NVUE was last asked. Null before the first time, and when a new reading is wanted. */
  readAt: string | null;
  /** The time of the last reading that was wanted, or that found something new. Its rack reads its fabric after each. */
  newsAt: string | null;
  /** Readings in a row that NVUE did not answer. */
  failures: number;
  /** What its findings come to. After a refused login no backend is asked, since NVOS would lock the account. */
  problem: "nvosLoginRefused" | "certificateMissing" | "unconfirmed" | null;
  /** Null when it could not be read. */
  isClusterEnabled: boolean | null;
}

export const UNREAD_SWITCH: AdoptedSwitch = {
  readAt: null,
  newsAt: null,
  failures: 0,
  problem: null,
  isClusterEnabled: null,
};

/** What a rack keeps of its adoption. */
export interface AdoptedRack {
  /** By switch id, the `newsAt` that each switch had when the fabric was last read. Empty for one that was brought up. */
  readFor: Record<string, string>;
  /** Null when only such news leads to another reading. */
  dueAt: string | null;
  /** Readings in a row that the backend did not answer. */
  failures: number;
  /** `wrong`: it was read, and has to be configured. */
  fabric: "verified" | "unknown" | "wrong";
  findings: string[];
}

/** How often a finding is looked into unasked. */
export const ADOPTION_RECHECK_MS = 3_600_000;
/** For a reading that got no answer. */
export const ADOPTION_RETRY: BackoffLimits = { firstMs: 30_000, maxMs: ADOPTION_RECHECK_MS };

/** Whether the switch has been read since its rack last read the fabric, or is about to be. */
export function isNewsToRack(id: string, own: AdoptedSwitch | null, rack: AdoptedRack | null): boolean {
  return Boolean(own) && (own?.readAt === null || rack?.readFor[id] !== own?.newsAt);
}

/** Where a failed bring-up goes on. One that has not removed mTLS gives way to an adoption that was asked for since. */
export function resumedStep(failed: BringUpStep, isToBeAdopted: boolean): BringUpStep {
  return isToBeAdopted && failed === "DisableMtls" ? "Initializing" : failed;
}

/** Why an entry of a history is there, where its state does not say. */
export type HistoryNote = "adopted" | "nico";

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

/** What came of asking NVUE for that. */
export type ServiceAnswer =
  | { kind: "read"; reading: ServiceReading }
  /** `another`: the tray that answered is not this switch. `silent`: asking again may help. */
  | { kind: "another" | "refused" | "selfSigned" | "silent" | "blocked"; why: string };
