// What a caller wants done to switches, and what became of it, in words that belong to neither API.

import type { status } from "@grpc/grpc-js";
import type { Manifest } from "@signalbox/manifest";
import type { FirmwareComponent, PowerAction, Refusal, SwitchRecord } from "@signalbox/model";
import type { Expected, UpdateReport } from "@signalbox/proto/api";
import type { LoginOverrides } from "../hardware.ts";

/** Through the switch's or the rack's controller, or straight to the backend. */
export type Route = "routed" | "direct";

export interface ManifestSource {
  /** Absent for the one that the rack's profile names. */
  manifest?: Manifest;
  /** The request's field for the manifest, which a refusal names. */
  field: string;
  accessToken?: string;
  expected?: Expected;
}

export interface FirmwareIntent {
  kind: "firmware";
  /** A rack takes only manifests, so a bundle needs the direct route. */
  source: ManifestSource | { bundle: string };
  /** None means all. */
  components: FirmwareComponent[];
  force: boolean;
}

export type Intent =
  | { kind: "power"; action: PowerAction }
  /** Only a direct call takes a domain. */
  | { kind: "certificate"; domain?: string }
  | FirmwareIntent;

export interface IntentRequest {
  /** Distinct switch ids. A switch that has not been discovered goes by its BMC MAC. */
  targets: string[];
  intent: Intent;
  route: Route;
  /** For direct calls, in place of those in the vault. */
  logins?: LoginOverrides;
  /** For an emergency power-off: an admin's word that the switch's address is right (X36). */
  overridesIdentity?: boolean;
  /** An admin's word that the work goes ahead in a held rack (X43). */
  overridesHolds?: boolean;
  requester: string;
  dryRun: boolean;
}

export interface IntentResult {
  target: string;
  /** Absent for a switch that has not been discovered, or has been removed. */
  record?: SwitchRecord;
  /** What will be done, or in a dry run would be. Empty for a refusal. */
  plan: string;
  /** In the dry run of an update. */
  update?: UpdateReport;
  operationId?: string;
  /** The same request was already open, and the operation is that one. */
  joined: boolean;
  /** Without an operation this is a refusal, and nothing was sent. With one, its first call went wrong. */
  problem?: Refusal;
  /** An emergency power-off was sent, and has no operation because the database did not take one. */
  isUnrecorded?: boolean;
  /** Set when the problem is the rack's or the backend's, and not the switch's own. */
  status?: status;
}

export function refused(target: string, problem: Refusal, record?: SwitchRecord): IntentResult {
  return { target, record, plan: "", joined: false, problem };
}

export function removed(target: string): IntentResult {
  return refused(target, { code: "removed", message: "the switch has been removed" });
}
