// What one switch keeps for NVUE: its configuration, its revisions and the certificate that it serves.
import type { Tree } from "./tree.ts";

export interface Issue {
  severity: "error" | "warning";
  code: string;
  message: string;
  data?: Record<string, string>;
}

export interface Revision {
  id: string;
  /** A copy of what was applied when it was made, so a stale one undoes newer changes. */
  tree: Tree;
  state: string;
  issues: Issue[];
}

export interface ServedCertificate {
  /** The one that it names, which is the one that the tray had when it was installed. */
  address: string;
  /** With any of these, it does not name the address. */
  dnsNames?: string[];
  notBefore: Date;
  notAfter: Date;
}

export class NvosConfig {
  applied: Tree = {};
  startup: Tree = {};
  readonly revisions = new Map<string, Revision>();
  /** Applies that wait or run. Only the first runs. */
  queue: (() => void)[] = [];
  revisionsMade = 0;
  /** The last that RMS installed. It is served while `nvue_api` is bound. */
  certificate: ServedCertificate | undefined;
  /** Replaces the simulator's setting for this switch. */
  certificateLifeMs: number | undefined;

  boot(): void {
    this.applied = this.startup;
    this.revisions.clear();
    this.queue = [];
  }

  erase(): void {
    this.startup = {};
    this.boot();
  }
}
