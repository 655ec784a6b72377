// What the component manager asks of RMS, NSM or the mock. A backend keeps nothing that a restart would lose, touches
// no database, and never repeats a call that changes a switch: that is for the ledger to decide.
import type { Action, ActionKind, BackendName, CallResult, FabricManagerStatus } from "@signalbox/model";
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
  /** Of NVOS, where the site has a template for it. It has not been checked. */
  hostName?: string;
  /** For a factory reset: the tray at the NVOS address is known to be this switch, so any host key will do (X34). */
  allowsSsh?: boolean;
  /** For a rotation: what NVOS is to have in place of the password in its login. */
  newPassword?: string;
}

type WithManifest<Stored> = Stored extends { digest: string }
  ? Omit<Stored, "digest"> & { manifest: string; accessToken?: string }
  : Stored;

/** An action as it is sent: with its manifest's text and the token for its files, in place of the digest. */
export type BackendAction = WithManifest<Action>;

export interface PolledJob {
  nodeId: string;
  jobId: string;
  action: ActionKind;
}

export interface Placement {
  slotNumber?: number;
  trayIndex?: number;
}

/** A switch's parts, under whatever names the backend has for them. */
export type Inventory = { rows: [name: string, version: string][] } | { problem: string; isLoginRefused: boolean };

/** The primary is the one member that is enabled. */
export interface FabricMember {
  enabled: boolean;
  errorMessage: string | null;
}

export type FabricReading<Member> =
  | { outcome: "read"; nodes: Member[]; topology?: string }
  /** `failed`: the backend answered, with a failure or about other switches than those asked for. */
  | { outcome: "failed" | "unsupported"; message: string };

/** Lists of results follow the order of what was asked. An Error in a place concerns that node alone. */
export interface Backend {
  name: BackendName;
  /** Why this backend can never do that; undefined when it can. */
  cannot(kind: ActionKind): string | undefined;
  /** Resolves when a call can be sent. Otherwise it soon rejects, saying whether connection or trust is the cause. */
  ready(): Promise<void>;
  /** Makes a harmless call that ends by `deadline`, a time of day, and gives a few words about the server. */
  greet(deadline: number): Promise<string>;
  /** The most nodes in one `submit`. */
  batchLimit(action: BackendAction): number;
  /** Nodes can share a `submit` only if this is the same for them. It may hold a secret. */
  batchKey(action: BackendAction, node: Node): string;
  /** The longest that `submit` can take. */
  deadlineMs(action: BackendAction, nodes: number): number;
  /**
   * Never rejects. A job that was started is "queued", with its `jobId` and `batchId`. A call that did the work itself
   * is "completed" or "failed".
   */
  submit(action: BackendAction, nodes: Node[]): Promise<CallResult[]>;
  /**
   * A job that the backend has forgotten is "unknown". Rejects when it has learned nothing. The messages are uncut, for
   * the caller to redact.
   */
  poll(batchId: string, jobs: PolledJob[]): Promise<CallResult[]>;
  /** It gives up within seconds, unless `isPatient` has it wait for as long as the backend may take. */
  readPlacement(nodes: Node[], options?: { isPatient: boolean }): Promise<(Placement | Error)[]>;
  /** Undefined where the backend has no way to tell. */
  readPower(nodes: Node[]): Promise<("on" | "off" | "unknown" | undefined | Error)[]>;
  /** Undefined where the backend has no way to tell. */
  readVersions(nodes: Node[]): Promise<(Inventory | undefined)[]>;
  listBundles(): Promise<string[]>;
  /** By component, as far as the backend says. */
  bundleVersions(name: string): Promise<Record<string, string>>;
  /** These two reject when they have learned nothing. */
  readFabric(nodes: Node[]): Promise<FabricReading<FabricMember>>;
  readFabricServices(nodes: Node[]): Promise<FabricReading<FabricManagerStatus>>;
  close(): void;
}
