// Reading the nodes of a request, and reaching the trays behind them with the addresses and logins it gave.
import {
  type Endpoint,
  type NodeBatchResponse,
  type NodeDescriptor,
  type NodeInfo,
  type NodeOperationResult,
  type NodeOperationStats,
  type NodeSet,
  NodeType,
  ReturnCode,
} from "@signalbox/proto/rms";
import { invalid } from "../backend.ts";
import type { Login } from "../login.ts";
import type { Port, Tray } from "../tray.ts";
import { attempt, canonicalMac, TrayError, type World } from "../world.ts";

export interface Access extends Login {
  ip: string;
  /** RMS does not look at it. */
  mac: string;
  hostName?: string;
}

export interface Node {
  id: string;
  rackId: string;
  type: NodeType;
  bmc?: Access;
  host?: Access;
  /** What is really at those addresses, if anything. */
  tray?: Tray;
}

export const NVUE_API = "nvue_api";

const DESCRIPTOR_KEYS = ["role", "vendor", "product_family", "inventory_profile"];

/** Enum names read role, family, vendor: SWITCH_GB200_NVIDIA. */
export function describedType(descriptor: NodeDescriptor | undefined): NodeType | undefined {
  const attributes = descriptor?.attributes ?? {};
  if (Object.keys(attributes).some((key) => !DESCRIPTOR_KEYS.includes(key))) return undefined;
  const name = [attributes.role, attributes.product_family, attributes.vendor]
    .map((value = "") => value.toUpperCase().replace(/[\s_-]/g, ""))
    .join("_");
  return (NodeType as Record<string, NodeType>)[name];
}

function access(endpoint: Endpoint | undefined): Access | undefined {
  const ip = endpoint?.interface?.ipAddress;
  const auth = endpoint?.credentials?.auth;
  return ip && auth?.$case === "userPass" && auth.value.username && auth.value.password
    ? { ip, mac: endpoint.interface?.macAddress ?? "", hostName: endpoint.interface?.hostName, ...auth.value }
    : undefined;
}

export function trayOf(world: World, { hostEndpoint, bmcEndpoint }: NodeInfo): Tray | undefined {
  return (
    world.byNvosIp.get(hostEndpoint?.interface?.ipAddress ?? "") ??
    world.byBmcIp.get(bmcEndpoint?.interface?.ipAddress ?? "")
  );
}

export function readNodes(world: World, set: NodeSet | undefined): Node[] {
  return (set?.nodes ?? []).map((info) => {
    const typeIsSet = info.type !== undefined && info.type !== NodeType.UNSPECIFIED;
    const type = typeIsSet ? info.type : describedType(info.nodeDescriptor);
    if (!type || type === NodeType.UNRECOGNIZED) throw invalid(`cannot resolve the type of node ${info.nodeId}`);
    return {
      id: info.nodeId,
      rackId: info.rackId,
      type,
      bmc: access(info.bmcEndpoint),
      host: access(info.hostEndpoint),
      tray: trayOf(world, info),
    };
  });
}

export function requireNodes(world: World, set: NodeSet | undefined): Node[] {
  const nodes = readNodes(world, set);
  if (nodes.length === 0) throw invalid("nodes must not be empty");
  return nodes;
}

export const lockKey = ({ rackId, id }: Node): string => JSON.stringify([rackId, id]);

export function hostOf(node: Node): Access {
  if (!node.type.startsWith("SWITCH_")) throw new TrayError("unreachable", `Node ${node.id} is not a switch`);
  if (!node.host) throw new TrayError("unauthenticated", `Missing host credentials for switch ${node.id}`);
  return node.host;
}

export function openBmc(world: World, node: Node): Tray {
  if (!node.bmc) throw new TrayError("unauthenticated", `Missing BMC credentials for node ${node.id}`);
  return world.openBmc(node.bmc.ip, node.bmc);
}

/** RMS never notices that an address leads to another tray than the one that was meant, so only the record does. */
export function noteWhoGets(world: World, node: Node, port: Port, call: string): void {
  const { ip = "", mac = "" } = (port === "bmc" ? node.bmc : node.host) ?? {};
  const [byIp, byMac] = port === "bmc" ? [world.byBmcIp, world.byBmcMac] : [world.byNvosIp, world.byNvosMac];
  const [reached, meant] = [byIp.get(ip), byMac.get(canonicalMac(mac) ?? "")];
  if (reached && meant && reached !== meant) reached.record.callsForOthers.push(`${call} for ${meant.spec.bmcMac}`);
}

export function openSsh(world: World, node: Node): Tray {
  const host = hostOf(node);
  return world.openNvos(host.ip, host);
}

/** Why RMS cannot open a verified connection to the tray's NVUE. */
export function whyNoNvue({ settings }: World, tray: Tray, { ip, hostName }: Access): string | undefined {
  if (!settings.secureMode) return undefined;
  const failure = `NVUE on ${tray.spec.nvosIp} failed the mTLS handshake`;
  if (!tray.boundServices.has(NVUE_API)) return failure;
  const wanted = (settings.switchNames.dnsDomain || hostName || ip).toLowerCase();
  const dnsNames = tray.servedCertificate?.dnsNames ?? [];
  const isNamed =
    wanted === ip
      ? dnsNames.length === 0
      : [wanted, wanted.replace(/^[^.]+/, "*")].some((name) => dnsNames.includes(name));
  return isNamed ? undefined : `${failure}: certificate not valid for name "${wanted}"`;
}

export function requireNvue(world: World, tray: Tray, node: Node): Tray {
  const problem = whyNoNvue(world, tray, hostOf(node));
  if (problem) throw new TrayError("unreachable", problem);
  return tray;
}

export const openNvue = (world: World, node: Node): Tray => requireNvue(world, openSsh(world, node), node);

export const succeeded = (node: Node): NodeOperationResult => ({
  nodeId: node.id,
  status: ReturnCode.SUCCESS,
  errorMessage: "",
});

export const failed = (node: Node, errorMessage: string): NodeOperationResult => ({
  nodeId: node.id,
  status: ReturnCode.FAILURE,
  errorMessage,
});

export const stats = (total: number, successful: number): NodeOperationStats => ({
  totalNodes: total,
  successfulNodes: successful,
  failedNodes: total - successful,
});

/** For calls with no job: the answers of the nodes that gave one, and a result for every node. */
export function askEach<T>(nodes: Node[], ask: (node: Node) => T): { answers: T[]; response: NodeBatchResponse } {
  const answers: T[] = [];
  const nodeResults = nodes.map((node) => {
    const answer = attempt(() => ask(node));
    if (answer instanceof TrayError) return failed(node, answer.message);
    answers.push(answer);
    return succeeded(node);
  });
  const good = nodes.length > 0 && answers.length === nodes.length;
  const response = {
    status: good ? ReturnCode.SUCCESS : ReturnCode.FAILURE,
    message: `${answers.length} of ${nodes.length} nodes succeeded`,
    nodeResults,
    jobId: "",
    stats: stats(nodes.length, answers.length),
  };
  return { answers, response };
}
