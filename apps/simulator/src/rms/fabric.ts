// The NVLink fabric of a rack: one primary with its cluster enabled, and the fabric manager running on it.
import { status } from "@grpc/grpc-js";
import { RpcError } from "@signalbox/proto/grpc";
import { ReturnCode } from "@signalbox/proto/rms";
import type { RackManagerV2Service } from "@signalbox/proto/rms-v2";
import { JobKind } from "@signalbox/proto/simulator";
import { type Handlers, invalid } from "../backend.ts";
import type { Tray } from "../tray.ts";
import { attempt, TrayError, type World } from "../world.ts";
import type { RmsHandlers } from "./handlers.ts";
import type { Jobs, Outcome } from "./jobs.ts";
import { hostOf, type Node, openNvue, requireNodes, stats } from "./nodes.ts";

const notNow = (message: string): RpcError => new RpcError(status.FAILED_PRECONDITION, message);

export function serviceStatus({ clusterEnabled, fabric }: Tray): Record<"status" | "addition-info" | "reason", string> {
  if (!clusterEnabled) return { status: "not ok", "addition-info": "", reason: "stopped by user" };
  return { status: "ok", "addition-info": `CONTROL_PLANE_STATE_${fabric ? "CONFIGURED" : "UNCONFIGURED"}`, reason: "" };
}

export function fabricV2Handlers(world: World, jobs: Jobs): Handlers<RackManagerV2Service> {
  function readTrayIndex(node: Node): number {
    const tray = attempt(() => openNvue(world, node));
    if (tray instanceof TrayError) throw notNow(`cannot read the tray of switch ${node.id}: ${tray.message}`);
    if (tray.spec.tray === undefined) throw notNow(`switch ${node.id} reports no tray`);
    return tray.spec.tray;
  }

  return {
    configureScaleUpFabricManager({ nodes: set, config, primarySwitchNodeId, domain }) {
      const nodes = requireNodes(world, set);
      if (!config?.topologyType) throw invalid("config.topology_type is required");
      for (const node of nodes) {
        const host = attempt(() => hostOf(node));
        if (host instanceof TrayError) throw invalid(host.message);
      }
      if (new Set(nodes.map((node) => node.id)).size < nodes.length) throw invalid("duplicate node_id");
      if (new Set(nodes.map((node) => node.host?.ip)).size < nodes.length) throw invalid("duplicate switch address");
      if (primarySwitchNodeId && !nodes.some((node) => node.id === primarySwitchNodeId)) {
        throw invalid(`primary switch ${primarySwitchNodeId} is not among the nodes`);
      }
      for (const node of nodes) {
        const busy = jobs.busy(node, JobKind.FABRIC);
        if (busy) throw notNow(busy);
      }
      const [lowest] = nodes
        .map((node) => ({ id: node.id, tray: readTrayIndex(node) }))
        .sort((a, b) => a.tray - b.tray || (a.id < b.id ? -1 : 1));
      const noRoom = jobs.noRoom();
      if (noRoom) throw new RpcError(status.INTERNAL, noRoom);

      const primaryId = primarySwitchNodeId || lowest?.id;
      const configure = (): Outcome => {
        // Every switch is reached first, so that a failure leaves the earlier state.
        for (const [id, tray] of nodes.map((node) => [node.id, openNvue(world, node)] as const)) {
          if (id === primaryId) Object.assign(tray, { clusterEnabled: true, fabric: config });
          else tray.leaveFabric();
        }
        return { result: { primary_switch_node_id: primaryId } };
      };
      const job = jobs.start(JobKind.FABRIC, nodes, configure);
      for (const tray of job.trays) tray.record.lastDomain = domain;
      return { jobId: job.id };
    },
  };
}

export function fabricHandlers(
  world: World,
): RmsHandlers<"getScaleUpFabricStatus" | "batchGetScaleUpFabricServiceStatus"> {
  function read(node: Node): { nodeId: string; tray?: Tray; errorMessage: string } {
    const tray = attempt(() => openNvue(world, node));
    return tray instanceof TrayError
      ? { nodeId: node.id, errorMessage: tray.message }
      : { nodeId: node.id, tray, errorMessage: "" };
  }

  return {
    getScaleUpFabricStatus({ nodes }) {
      const readings = requireNodes(world, nodes).map(read);
      const enabled = readings.filter(({ tray }) => tray?.clusterEnabled);
      const switches = readings.map(({ nodeId, tray, errorMessage }) => ({
        nodeId,
        enabled: tray?.clusterEnabled ?? false,
        fabricManagerStatus: tray ? serviceStatus(tray).status : "",
        errorMessage,
      }));
      let errorMessage = "";
      if (enabled.length > 1) errorMessage = `the cluster is enabled on ${enabled.length} switches`;
      if (readings.every(({ tray }) => !tray)) errorMessage = "no switch could be read";
      const fabric = errorMessage ? undefined : enabled[0]?.tray?.fabric;
      return {
        status: errorMessage ? ReturnCode.FAILURE : ReturnCode.SUCCESS,
        fabricStatus: { topologyType: "", extraStaticConfigs: [], ...fabric, switches },
        errorMessage,
      };
    },

    batchGetScaleUpFabricServiceStatus({ nodes }) {
      const readings = requireNodes(world, nodes).map(read);
      const entries = readings.map(({ nodeId, tray, errorMessage }) => [
        nodeId,
        { statusJson: tray ? JSON.stringify(serviceStatus(tray)) : "", errorMessage },
      ]);
      return {
        status: ReturnCode.SUCCESS,
        serviceStatuses: Object.fromEntries(entries),
        stats: stats(readings.length, readings.filter(({ tray }) => tray).length),
      };
    },
  };
}
