// What the component manager asks of RMS, NSM or the mock. A backend keeps nothing that a restart would lose, touches
// no database, and never repeats a call that changes a switch: that is for the ledger to decide.
import type { FabricManagerStatus, MtlsService, PowerAction } from "@signalbox/model";
import type { Login } from "@signalbox/proto/internal";
import type { RackProfile } from "@signalbox/service/settings";

export interface Endpoint {
  mac: string;
  ip: string;
  login: Login;
}

/** A switch and the ways to reach it. Each endpoint is there if it is whole; the caller has checked those it needs. */
export interface Node {
  /** The switch id; for a switch that has not been discovered, its BMC MAC. */
  id: string;
  rackId: string | null;
  profile: RackProfile | null;
  bmc: Endpoint | null;
  nvos: Endpoint | null;
}

export type FirmwareComponent = "BMC" | "CPLD" | "BIOS" | "NVOS";

export type Action =
  | { kind: "power"; action: PowerAction }
  | { kind: "disable-mtls"; services: MtlsService[] }
  | { kind: "certificate"; services: MtlsService[]; domain?: string }
  /** From a bundle that the backend holds. No components means all. */
  | { kind: "bundle"; version: string; components: FirmwareComponent[] }
  /** From a manifest, NVOS aside. No components means all. */
  | { kind: "firmware"; manifest: string; accessToken?: string; components: string[]; force: boolean }
  | { kind: "image"; manifest: string; accessToken?: string }
  /** Makes each node's NVOS login work again after an image has been installed. */
  | { kind: "password" }
  | { kind: "factory-reset" }
  /** These two take all the switches of a rack in one call, which is never split. */
  | { kind: "rack-certificate"; services: MtlsService[] }
  | { kind: "fabric"; topology: string };

export type ActionKind = Action["kind"];

export interface Job {
  /** Shown to operators. It is the node's own job where the backend names one, and otherwise the batch's. */
  id: string;
  /** Jobs that share it are reported on by one call of `poll`. */
  pollId: string;
}

/** What became of a call, for one node. Messages are for operators, and hold no secret. */
export type Submission =
  /** Without a job, the call itself did the work. */
  | { outcome: "accepted"; job?: Job; firmwareId?: string }
  /** Provably nothing reached the switch, and later it may work: the backend is down, full or busy. */
  | { outcome: "rejected"; message: string }
  /** Nothing reached the switch, and the same request would be refused again. */
  | { outcome: "invalid"; message: string }
  | { outcome: "unsupported"; message: string }
  /** A call without a job was made, and the backend reports that it failed. */
  | { outcome: "failed"; message: string }
  | { outcome: "unknown"; message: string };

export type JobReport =
  | { state: "queued" | "running" | "verifying" | "completed"; message?: string }
  /** `lost`: the backend no longer knows the job, or cannot say how it ended. */
  | { state: "failed" | "lost"; message: string };

export interface PolledJob {
  nodeId: string;
  jobId: string;
  action: ActionKind;
}

export interface Placement {
  slotNumber?: number;
  trayIndex?: number;
}

/** The primary is the one member that is enabled. */
export interface FabricMember {
  enabled: boolean;
  errorMessage: string | null;
}

export type FabricReading<Entry> =
  | { outcome: "read"; nodes: Entry[] }
  /** `failed`: the backend answered, with a failure or about other switches than those asked for. */
  | { outcome: "failed" | "unsupported"; message: string };

/** Lists of results follow the order of what was asked. An Error in a place concerns that node alone. */
export interface Backend {
  name: "rms" | "nsm" | "mock";
  /** Why this backend can never do that; undefined when it can. */
  cannot(kind: ActionKind): string | undefined;
  /** Resolves when a call can be sent. Otherwise it soon rejects, saying whether connection or trust is the cause. */
  ready(): Promise<void>;
  /** The most nodes in one `submit`. */
  batchLimit(action: Action): number;
  /** Nodes can share a `submit` only if this is the same for them. It may hold a secret. */
  batchKey(action: Action, node: Node): string;
  /** The longest that `submit` can take. */
  deadlineMs(action: Action, nodes: number): number;
  /** Never rejects. */
  submit(action: Action, nodes: Node[]): Promise<Submission[]>;
  /** Rejects when it has learned nothing. */
  poll(pollId: string, jobs: PolledJob[]): Promise<JobReport[]>;
  readPlacement(nodes: Node[]): Promise<(Placement | Error)[]>;
  /** Undefined where the backend has no way to tell. */
  readPower(nodes: Node[]): Promise<("on" | "off" | "unknown" | undefined | Error)[]>;
  listBundles(): Promise<string[]>;
  /** One job for all the nodes; `submit` with the action "fabric" gives each node this answer. Never rejects. */
  configureFabric(nodes: Node[], topology: string): Promise<Submission>;
  /** These two reject when they have learned nothing. */
  readFabric(nodes: Node[]): Promise<FabricReading<FabricMember>>;
  readFabricServices(nodes: Node[]): Promise<FabricReading<FabricManagerStatus>>;
  close(): void;
}
