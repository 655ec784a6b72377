// Readings of a rack's NVLink fabric (R44, R45).
import { status } from "@grpc/grpc-js";
import type { FabricManagerStatus } from "@signalbox/model";
import { foreignText } from "@signalbox/model";
import {
  type BatchGetScaleUpFabricServiceStatusResponse,
  type GetScaleUpFabricStatusResponse,
  type NodeSet,
  ReturnCode,
  type ScaleUpFabricServiceStatusEntry,
} from "@signalbox/proto/rms";
import { codeOf, describeError, readError, redacted, secretsOf } from "../answers.ts";
import type { FabricMember, FabricReading, Node } from "../backend.ts";
import { membersOf } from "./json.ts";
import type { Link, Rms } from "./link.ts";
import { obstacle } from "./nodes.ts";

const failed = (message: string): FabricReading<never> => ({ outcome: "failed", message });

export function membersIn(
  reply: GetScaleUpFabricStatusResponse,
  nodeIds: string[],
  secrets: string[],
): FabricReading<FabricMember> {
  if (reply.status !== ReturnCode.SUCCESS) return failed(`RMS cannot read the fabric: ${reply.errorMessage}`);
  const switches = reply.fabricStatus?.switches ?? [];
  const stranger = switches.find(({ enabled, nodeId }) => enabled && !nodeIds.includes(nodeId));
  if (stranger) return failed(`RMS reports the cluster enabled on ${stranger.nodeId}, which is not in this rack`);
  const nodes = nodeIds.map((id) => {
    const { enabled = false, errorMessage = "RMS did not report on this switch" } =
      switches.find(({ nodeId }) => nodeId === id) ?? {};
    return { enabled, errorMessage: foreignText(errorMessage, secrets) || null };
  });
  return {
    outcome: "read",
    nodes,
    topology: foreignText(reply.fabricStatus?.topologyType ?? "", secrets) || undefined,
  };
}

function serviceStatus(entry: ScaleUpFabricServiceStatusEntry, secrets: string[]): FabricManagerStatus {
  const text = (value: unknown): string | null => (typeof value === "string" ? foreignText(value, secrets) : null);
  const members = entry.errorMessage ? {} : membersOf(entry.statusJson);
  return {
    fabric_manager_state: members.status === "ok" ? "ok" : members.status === "not ok" ? "not_ok" : "unknown",
    addition_info: text(members["addition-info"] ?? members["additional-info"]),
    reason: text(members.reason),
    error_message: text(entry.errorMessage) || null,
  };
}

export function servicesIn(
  reply: BatchGetScaleUpFabricServiceStatusResponse,
  nodeIds: string[],
  secrets: string[],
): FabricReading<FabricManagerStatus> {
  if (reply.status !== ReturnCode.SUCCESS) return failed("RMS cannot read the state of the fabric managers");
  const nodes: FabricManagerStatus[] = [];
  for (const id of nodeIds) {
    const entry = reply.serviceStatuses[id];
    if (!entry) return failed(`RMS did not report on the fabric manager of switch ${id}`);
    nodes.push(serviceStatus(entry, secrets));
  }
  return { outcome: "read", nodes };
}

async function readRack<Reply, Entry>(
  link: Link,
  nodes: Node[],
  ask: (rms: Rms, nodes: NodeSet) => Promise<Reply>,
  read: (reply: Reply, nodeIds: string[], secrets: string[]) => FabricReading<Entry>,
): Promise<FabricReading<Entry>> {
  const refusal = nodes.map(obstacle).find(Boolean);
  if (refusal) return failed(refusal.message);
  const secrets = secretsOf(nodes);
  const nodeIds = nodes.map(({ id }) => id);
  try {
    const reply = await ask(await link.open(Date.now() + 2 * link.callTimeoutMs), { nodes: link.describe(nodes) });
    return redacted(read(reply, nodeIds, secrets), secrets);
  } catch (error) {
    if (codeOf(error) !== status.UNIMPLEMENTED) throw readError("RMS", error, secrets);
    return { outcome: "unsupported", message: foreignText(describeError("RMS", error), secrets) };
  }
}

export const readFabric = (link: Link, nodes: Node[]): Promise<FabricReading<FabricMember>> =>
  readRack(link, nodes, (rms, set) => rms.getScaleUpFabricStatus({ nodes: set }), membersIn);

export const readFabricServices = (link: Link, nodes: Node[]): Promise<FabricReading<FabricManagerStatus>> =>
  readRack(link, nodes, (rms, set) => rms.batchGetScaleUpFabricServiceStatus({ nodes: set }), servicesIn);
