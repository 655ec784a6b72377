// All that the API needs of the process that serves it, which alone knows the backends and the ledger.

import { status } from "@grpc/grpc-js";
import type { Action, BackendName, CallResult, DirectUpdate, OperationKind, Refusal } from "@signalbox/model";
import type { UnsettledJob } from "@signalbox/proto/api";
import type { RpcError } from "@signalbox/proto/grpc";
import type { Login } from "@signalbox/proto/internal";
import type { Database, EndpointRecord } from "@signalbox/store";
import { refusalError } from "./refusals.ts";

export interface LoginOverrides {
  bmc?: Login;
  nvos?: Login;
}

export interface DirectRequest {
  kind: OperationKind;
  requester: string;
  steps: [Action, ...Action[]];
  logins: LoginOverrides;
  accessToken?: string;
  targetVersion?: string;
  update?: DirectUpdate;
  /** Only for an emergency power-off, and only from an admin. */
  overridesIdentity?: boolean;
  /** Only from an admin. */
  overridesHolds?: boolean;
  /** Of a request that has an id, which must be committed with the operation. */
  attempt?: string;
}

/** A call's result, with the reason why a rejected one never got as far as the backend. */
export interface Dispatched extends CallResult {
  refusal?: Refusal;
  isBackendDown?: boolean;
}

/** Without an operation nothing was sent, unless it is an emergency power-off that could not be recorded. */
export interface DirectResult {
  answer: Dispatched;
  operationId?: string;
}

export interface DirectOperations {
  /** Why `start` would refuse before it asks the backend. */
  check(endpoint: EndpointRecord, request: DirectRequest): Promise<Dispatched | undefined>;
  /** Never rejects, so that trouble with one switch cannot hide what was sent to the others of a request. */
  start(endpoint: EndpointRecord, request: DirectRequest): Promise<DirectResult>;
}

export type Collected<File> = { file: File } | { refusal: Refusal };

export interface TechSupportFile {
  nvosIp: string;
  fileName: string;
}

/** What a switch makes for a support case. */
export interface Diagnostics {
  bmcDump(switchId: string, cancelled: AbortSignal): Promise<Collected<Buffer>>;
  techSupport(switchId: string, cancelled: AbortSignal): Promise<Collected<TechSupportFile>>;
}

/** The signs of service that a tray shows, by their codes and in words; or why there is no telling. */
export type Glance = { signs: string[]; description: string } | "silent" | "late";

export interface Devices {
  backend: {
    name: BackendName;
    listBundles(): Promise<string[]>;
    bundleVersions(name: string): Promise<Record<string, string>>;
  };
  direct: DirectOperations;
  diagnostics: Diagnostics;
  /** Looks at these NVOS addresses in order, without a login, for as many as there is time for. */
  survey(addresses: string[]): Promise<Glance[]>;
  /** Reads these switches' identities afresh, and records any doubt. By id, gives why a BMC did not confirm its tray. */
  identify(switchIds: string[]): Promise<Map<string, string>>;
}

export interface Abandonment {
  /** An operation's, or that of a claim of bring-up. */
  id: string;
  requester: string;
  reason: string;
  /** When given, it is refused if it would give up any other job. */
  jobIds?: string[];
  dryRun?: boolean;
}

export interface Hardware {
  /** Absent where the site file has no [component_manager]. */
  devices: Devices | undefined;
  /** The connection on which an emergency power-off reads. */
  reserve: Database;
  /** Gives up an operation's jobs in the ledger, fails it and frees its switches, or says why it changed nothing. */
  abandon(request: Abandonment): Promise<Refusal | UnsettledJob[]>;
}

export function unimplemented(message: string): RpcError {
  return refusalError({ code: "unsupported", message }, status.UNIMPLEMENTED);
}

export function requireDevices({ devices }: Hardware): Devices {
  if (!devices) throw unimplemented("the site has no component manager: its site file has no [component_manager]");
  return devices;
}
