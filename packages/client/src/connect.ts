import { Client as Channel, credentials, Metadata } from "@grpc/grpc-js";
import type { PersonRole } from "@signalbox/model";
import {
  AttentionServiceService,
  AuditServiceService,
  CertificateServiceService,
  ConfigServiceService,
  DependencyServiceService,
  DhcpServiceService,
  HealthServiceService,
  HoldServiceService,
  InventoryServiceService,
  MetadataServiceService,
  NvosLoginServiceService,
  OperationServiceService,
  PolicyServiceService,
  RackServiceService,
  RefreshServiceService,
  RetirementServiceService,
  RolloutServiceService,
  RotationServiceService,
  SessionServiceService,
  SupportServiceService,
  SwitchServiceService,
  VaultServiceService,
  VersionServiceService,
} from "@signalbox/proto/api";
import { ForgeService } from "@signalbox/proto/forge";
import { type RpcClient, type RpcOptions, rpcClient, type Service } from "@signalbox/proto/grpc";
import { type RepeatOptions, repeating } from "./repeating.ts";

const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
const DEFAULT_TIMEOUT_MS = 60_000;

/** PEM contents, not paths. With no `ca`, Node's own roots are trusted. */
export interface TlsOptions {
  ca?: Buffer;
  cert?: Buffer;
  key?: Buffer;
  /** The name to verify, when it is not the host of the address. */
  serverName?: string;
}

export interface ConnectOptions extends RepeatOptions {
  /** host:port */
  address: string;
  /** Plaintext when absent. */
  tls?: TlsOptions;
  /** Who asks. It counts on a plaintext listener, and from a certificate that the site marks as a proxy's. */
  requester?: string;
  /** Act in this role, which may not be above the caller's own. */
  role?: PersonRole;
  /** The deadline of a call that sets none of its own. */
  timeoutMs?: number;
}

export interface Client {
  readonly address: string;
  readonly switches: RpcClient<typeof SwitchServiceService>;
  readonly racks: RpcClient<typeof RackServiceService>;
  readonly holds: RpcClient<typeof HoldServiceService>;
  readonly health: RpcClient<typeof HealthServiceService>;
  readonly policies: RpcClient<typeof PolicyServiceService>;
  readonly rollouts: RpcClient<typeof RolloutServiceService>;
  readonly retirement: RpcClient<typeof RetirementServiceService>;
  readonly versions: RpcClient<typeof VersionServiceService>;
  readonly refresh: RpcClient<typeof RefreshServiceService>;
  readonly operations: RpcClient<typeof OperationServiceService>;
  readonly inventory: RpcClient<typeof InventoryServiceService>;
  readonly metadata: RpcClient<typeof MetadataServiceService>;
  readonly audit: RpcClient<typeof AuditServiceService>;
  readonly sessions: RpcClient<typeof SessionServiceService>;
  readonly certificates: RpcClient<typeof CertificateServiceService>;
  readonly config: RpcClient<typeof ConfigServiceService>;
  readonly support: RpcClient<typeof SupportServiceService>;
  readonly vault: RpcClient<typeof VaultServiceService>;
  readonly nvosLogins: RpcClient<typeof NvosLoginServiceService>;
  readonly rotation: RpcClient<typeof RotationServiceService>;
  readonly dhcp: RpcClient<typeof DhcpServiceService>;
  readonly attention: RpcClient<typeof AttentionServiceService>;
  readonly dependencies: RpcClient<typeof DependencyServiceService>;
  readonly forge: RpcClient<typeof ForgeService>;
  close(): void;
}

/** Connects at the first call, so a server that does not answer shows there, as UNAVAILABLE. */
export function connect({
  address,
  tls,
  requester,
  role,
  timeoutMs = DEFAULT_TIMEOUT_MS,
  ...repeats
}: ConnectOptions): Client {
  const security = tls ? credentials.createSsl(tls.ca, tls.key, tls.cert) : credentials.createInsecure();
  const channel = new Channel(address, security, {
    "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
    "grpc.max_send_message_length": MAX_MESSAGE_BYTES,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    // A watch has no deadline, so only a ping finds that its server has vanished.
    "grpc.keepalive_time_ms": 30_000,
    "grpc.service_config_disable_resolution": 1,
    // A shell's web proxy must not receive passwords meant for the site.
    "grpc.enable_http_proxy": 0,
    ...(tls?.serverName && { "grpc.ssl_target_name_override": tls.serverName }),
  });
  const defaults = (): RpcOptions => {
    const metadata = new Metadata();
    if (requester) metadata.set("x-signalbox-requester", encodeURIComponent(requester.toWellFormed()));
    if (role !== undefined) metadata.set("x-signalbox-role", role);
    return { metadata, deadline: Date.now() + timeoutMs };
  };
  const bind = <S extends Service>(service: S): RpcClient<S> =>
    repeating(service, rpcClient(service, channel, defaults), repeats);
  return {
    address,
    switches: bind(SwitchServiceService),
    racks: bind(RackServiceService),
    holds: bind(HoldServiceService),
    health: bind(HealthServiceService),
    policies: bind(PolicyServiceService),
    rollouts: bind(RolloutServiceService),
    retirement: bind(RetirementServiceService),
    versions: bind(VersionServiceService),
    refresh: bind(RefreshServiceService),
    operations: bind(OperationServiceService),
    inventory: bind(InventoryServiceService),
    metadata: bind(MetadataServiceService),
    audit: bind(AuditServiceService),
    sessions: bind(SessionServiceService),
    certificates: bind(CertificateServiceService),
    config: bind(ConfigServiceService),
    support: bind(SupportServiceService),
    vault: bind(VaultServiceService),
    nvosLogins: bind(NvosLoginServiceService),
    rotation: bind(RotationServiceService),
    dhcp: bind(DhcpServiceService),
    attention: bind(AttentionServiceService),
    dependencies: bind(DependencyServiceService),
    forge: bind(ForgeService),
    close: () => channel.close(),
  };
}
