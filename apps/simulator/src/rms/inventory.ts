// The versions that switches run, and how they compare with a manifest. Neither call makes a job.
import { status } from "@grpc/grpc-js";
import { RpcError } from "@signalbox/proto/grpc";
import {
  type CompareFirmwareObjectRequest,
  type FirmwareManifestComponentComparison,
  NodeType,
  FirmwareComparisonStatus as Status,
} from "@signalbox/proto/rms";
import { invalid } from "../backend.ts";
import { FIRMWARE } from "../bmc/resources.ts";
import { buildId, reportedFirmware } from "../versions.ts";
import { TrayError, type World } from "../world.ts";
import type { RmsHandlers } from "./handlers.ts";
import { readManifest, selectTargets, type Target } from "./manifest.ts";
import { askEach, type Node, openBmc, openNvue, readNodes } from "./nodes.ts";
import { filterFor } from "./updates.ts";

type Row = [name: string, version: string];

function rowsOf(world: World, node: Node): Row[] {
  if (node.type === NodeType.SWITCH_VRNVL72_NVIDIA) {
    const tray = openBmc(world, node);
    return Object.entries(FIRMWARE).map(([name, version]) => [name, version(tray)]);
  }
  const tray = openNvue(world, node);
  const rows = Object.entries(reportedFirmware(world, tray)).map(([name, version]): Row => [name, version ?? "N/A"]);
  return world.settings.olderRms ? rows : [...rows, ["NVOS", buildId(tray)]];
}

function compare({ name: target, artifact, parts }: Target, rows: Row[]): FirmwareManifestComponentComparison[] {
  // For want of sub-components RMS compares the package's label, which no device reports.
  const byLabel = artifact.parts.length === 0 && artifact.label !== "";
  const expected = byLabel ? [{ name: target, given: target, version: artifact.label, sku: "" }] : parts;
  return expected.map(({ name, given, version, sku }) => {
    const found = rows.filter(([row]) => (name === target ? row.startsWith(name) : row === name));
    const installed = [...new Set(found.map(([, one]) => one))];
    const isEqual = installed.every((one) => one.toLowerCase() === version.toLowerCase());
    const compared = isEqual ? Status.MATCHED : Status.MISMATCHED;
    return {
      component: given,
      installedComponent: found.map(([row]) => row).join(", "),
      installedVersion: installed.join(", "),
      proposedVersion: version,
      status: found.length === 0 ? Status.MISSING : sku ? Status.UNVERIFIED : compared,
      target: target.toLowerCase(),
      reason: "",
      skuId: sku,
    };
  });
}

export function inventoryHandlers(world: World): RmsHandlers<"batchGetFirmwareInventory" | "compareFirmwareObject"> {
  return {
    batchGetFirmwareInventory({ nodes }) {
      const { answers, response } = askEach(readNodes(world, nodes), (node) => ({
        nodeId: node.id,
        firmwareList: rowsOf(world, node).map(([name, version]) => ({
          name,
          version,
          updateable: true,
          target: "",
          health: "",
          firmwareType: 0,
        })),
      }));
      return { response, nodes: answers };
    },

    compareFirmwareObject(request: CompareFirmwareObjectRequest) {
      if (world.settings.olderRms) throw new RpcError(status.UNIMPLEMENTED, "CompareFirmwareObject is not implemented");
      const manifest = readManifest(request.configJson, request.firmwareType, false);
      if (manifest.problem !== undefined) throw invalid(manifest.problem);
      const nodes = readNodes(world, request.nodes);
      const { answers, response } = askEach(nodes, (node) => {
        const filter = filterFor(node, request);
        const targets = filter ? selectTargets(manifest.artifacts, filter) : `no component filter covers ${node.type}`;
        if (typeof targets === "string") throw new TrayError("unreachable", targets);
        const rows = rowsOf(world, node);
        const components = targets.flatMap((target) => compare(target, rows));
        if (components.length === 0) throw new TrayError("unreachable", "no comparable firmware versions in manifest");
        const matchesManifest = components.every((one) => one.status === Status.MATCHED);
        return { nodeId: node.id, matchesManifest, components };
      });
      const matching = answers.filter(({ matchesManifest }) => matchesManifest).length;
      return {
        response,
        objectId: manifest.objectId,
        matchesManifest: matching > 0 && matching === nodes.length,
        nodes: answers,
      };
    },
  };
}
