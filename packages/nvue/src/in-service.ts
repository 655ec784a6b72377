// Whether a tray is in service, so that a bring-up would disturb it (X41). Nothing here changes the tray.
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import type { TLSSocket } from "node:tls";
import type { Binding, MtlsService, ServiceReading } from "@signalbox/model";
import { isTree, type NvueClient, refusal } from "./client.ts";
import { type Certificate, type Connector, type Host, servedCertificate } from "./connection.ts";
import { SwitchFault } from "./fault.ts";

/** What NVUE's port shows to a stranger. */
export interface Greeting extends Certificate {
  /** Undefined when the request got no answer. */
  demandsClientCertificate: boolean | undefined;
}

/** Each part is optional, since a caller may have no login, or none that is safe to send. */
export interface Evidence {
  greeting?: Greeting;
  reading?: ServiceReading;
  /** Whether the port of NMX-T takes a connection, which it does only where the cluster is enabled. */
  servesTelemetry?: boolean;
}

export const SIGNS_OF_SERVICE = {
  issuedCertificate: "it serves a certificate that a CA has issued",
  clientCertificateDemanded: "it demands a client certificate",
  servicesBound: "it has services bound for mTLS",
  clusterEnabled: "it runs a fabric's cluster",
} as const;

export type SignOfService = keyof typeof SIGNS_OF_SERVICE;

const FACTORY_CERTIFICATE = "self-signed";
const MAX_GREETING_LENGTH = 4096;
const MAX_ID_LENGTH = 100;

const manager = (app: string): [string, string] => [
  `/cluster/apps/${app}/manager/certificate`,
  `/cluster/apps/${app}/manager/ca-certificate`,
];

/** Where each service shows its certificate, and its clients' CA. */
const BINDING_PATHS: Record<MtlsService, [certificate: string, caCertificate: string]> = {
  nvue_api: ["/system/api", "/system/api/mtls"],
  scale_up_fabric_telemetry_interface: ["/system/gnmi-server", "/system/gnmi-server/mtls"],
  scale_up_fabric_manager: manager("nmx-controller"),
  scale_up_fabric_telemetry: manager("nmx-telemetry"),
};

async function demandsCertificate(socket: TLSSocket, host: string, timeoutMs: number): Promise<boolean | undefined> {
  const signal = AbortSignal.timeout(timeoutMs);
  const asking = request({ path: "/nvue_v1/system", headers: { host }, createConnection: () => socket, signal });
  try {
    const [reply] = (await once(asking.on("error", () => {}).end(), "response")) as [IncomingMessage];
    let text = "";
    for await (const chunk of reply) {
      text += chunk;
      if (text.length > MAX_GREETING_LENGTH) break;
    }
    return refusal(reply.statusCode ?? 0, text, "")[0] === "Untrusted";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED" ? true : undefined;
  }
}

/**
 * One handshake and one request, with no login and no client certificate. So it is safe at any address, and can lock no
 * account. Rejects with a SwitchFault if the port takes no TLS connection.
 */
export async function greet(connector: Connector, host: Host): Promise<Greeting> {
  const socket = await connector.anonymous(host);
  try {
    return {
      ...servedCertificate(socket),
      demandsClientCertificate: await demandsCertificate(socket, connector.addressOf(host), connector.timeoutMs),
    };
  } finally {
    socket.destroy();
  }
}

/** Gives null for a path that the switch does not have. */
async function readOptional(client: NvueClient, path: string): Promise<unknown> {
  try {
    return await client.read(path);
  } catch (error) {
    if (error instanceof SwitchFault && error.reason === "Rejected") return null;
    throw error;
  }
}

async function readBinding(client: NvueClient, service: MtlsService): Promise<Binding | undefined> {
  const ids: (string | null)[] = [];
  for (const [index, key] of ["certificate", "ca-certificate"].entries()) {
    const path = BINDING_PATHS[service][index] as string;
    const body = await readOptional(client, path);
    // Only the cluster's applications answer so for what is unbound.
    if (body === null && !path.startsWith("/cluster/")) return undefined;
    const id = isTree(body) ? body[key] : body;
    const isBound = typeof id === "string" && id !== "" && id !== FACTORY_CERTIFICATE;
    ids.push(isBound ? client.clean(id).slice(0, MAX_ID_LENGTH).toWellFormed() : null);
  }
  return { certificate: ids[0] ?? null, caCertificate: ids[1] ?? null };
}

/**
 * Reads the cluster's state and the mTLS bindings; those of the cluster's applications only where it is enabled. Rejects
 * with a SwitchFault at the first request that fails, so a wrong login is sent once.
 */
export async function readService(client: NvueClient): Promise<ServiceReading> {
  const cluster = await readOptional(client, "/cluster");
  const state = isTree(cluster) ? cluster.state : undefined;
  const isClusterEnabled = state === "enabled" || state === "disabled" ? state === "enabled" : undefined;
  const bindings: ServiceReading["bindings"] = {};
  for (const [service, [path]] of Object.entries(BINDING_PATHS) as [MtlsService, [string, string]][]) {
    const binding = isClusterEnabled || !path.startsWith("/cluster/") ? await readBinding(client, service) : undefined;
    if (binding) bindings[service] = binding;
  }
  return { bindings, isClusterEnabled };
}

/** None proves nothing: a tray may carry traffic with the factory's certificate, while another runs its fabric. */
export function signsOfService({ greeting, reading, servesTelemetry }: Evidence): SignOfService[] {
  const seen: Record<SignOfService, boolean | undefined> = {
    issuedCertificate: greeting && !greeting.isSelfSigned,
    clientCertificateDemanded: greeting?.demandsClientCertificate,
    servicesBound: Object.values(reading?.bindings ?? {}).some((one) => one.certificate || one.caCertificate),
    clusterEnabled: reading?.isClusterEnabled ?? servesTelemetry,
  };
  return (Object.keys(seen) as SignOfService[]).filter((sign) => seen[sign]);
}

export function describeSigns(signs: readonly SignOfService[]): string {
  return signs.map((sign) => SIGNS_OF_SERVICE[sign]).join(", and ");
}
