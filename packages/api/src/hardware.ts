// All that the API needs of the process that serves it, which alone knows the backends and the ledger.
import { status } from "@grpc/grpc-js";
import type { BackendName, MtlsService, ObjectKind, OperationKind, PowerAction } from "@signalbox/model";
import { RpcError } from "@signalbox/proto/grpc";
import type { Login } from "@signalbox/proto/internal";
import type { EndpointRecord, Queryable } from "@signalbox/store";
import type { CallStatus, JobStatus } from "@signalbox/store/ledger";

export type FirmwareComponent = "BMC" | "CPLD" | "BIOS" | "NVOS";

/** One call of a direct operation. A manifest is named by its digest. */
export type Step =
  | { kind: "power"; action: PowerAction }
  | { kind: "certificate"; services: MtlsService[]; domain?: string }
  | { kind: "bundle"; version: string; components: FirmwareComponent[] }
  | { kind: "password" }
  | { kind: "firmware"; digest: string; components: string[]; force: boolean }
  | { kind: "image"; digest: string };

/** The part of a direct operation's stored plan that the API reports. */
export interface DirectPlan {
  steps: Step[];
  at: number;
  targetVersion?: string;
  jobStatus?: JobStatus;
  awaitsUnpause?: boolean;
}

export interface LoginOverrides {
  bmc?: Login;
  nvos?: Login;
}

export interface DirectRequest {
  kind: OperationKind;
  requester: string;
  steps: [Step, ...Step[]];
  logins: LoginOverrides;
  accessToken?: string;
  targetVersion?: string;
}

interface DirectRefusal {
  refused: "unreachable" | "held" | "unsupported" | "incomplete";
  message: string;
}

/** Without an operation, nothing was sent. */
export interface DirectResult {
  answer: { status: CallStatus; message: string } | DirectRefusal;
  operationId?: string;
}

export interface DirectOperations {
  /** Why `start` would refuse before it asks the backend. */
  check(endpoint: EndpointRecord, request: DirectRequest): Promise<DirectRefusal | undefined>;
  /** Never rejects, so that trouble with one switch cannot hide what was sent to the others of a request. */
  start(endpoint: EndpointRecord, request: DirectRequest): Promise<DirectResult>;
}

export interface Devices {
  backend: {
    name: BackendName;
    listBundles(): Promise<string[]>;
  };
  direct: DirectOperations;
}

export interface UnsentCall {
  key: string;
  action: string;
  waiter: { kind: ObjectKind; id: string };
  nodes: { id: string; bmcMac: string }[];
}

export interface Hardware {
  /** Absent where the site file has no [component_manager]. */
  devices: Devices | undefined;
  /** Describes the call or job that holds each switch's lock, by BMC MAC. */
  describeHolders(db: Queryable, bmcMacs: string[]): Promise<Map<string, string>>;
  /** Uses up a call's key, so that nothing can be sent under it. False when something may have been. */
  withdraw(db: Queryable, call: UnsentCall): Promise<boolean>;
}

export function unimplemented(message: string): RpcError {
  return new RpcError(status.UNIMPLEMENTED, message);
}

export function requireDevices({ devices }: Hardware): Devices {
  if (!devices) throw unimplemented("the site has no component manager: its site file has no [component_manager]");
  return devices;
}
