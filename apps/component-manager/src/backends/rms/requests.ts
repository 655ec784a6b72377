// The call that each action makes.
import type { MtlsService, PowerAction } from "@signalbox/model";
import {
  type ApplyFirmwareObjectRequest,
  type NodeBatchResponse,
  type NodeInfo,
  nodeTypeToNumber,
  PowerOperation,
  SwitchService,
} from "@signalbox/proto/rms";
import type { BackendAction, Node } from "../backend.ts";
import type { Rms } from "./link.ts";

export type BatchAction = Exclude<BackendAction, { kind: "bundle" | "fabric" }>;

/** What the replies to all submissions have in common. */
export interface BatchReply {
  response?: NodeBatchResponse;
  jobs?: { nodeId: string; jobId: string }[];
}

/** RMS's OFF is a graceful shutdown and its RESET cycles power, so each is named here for what it does (X13). */
const POWER: Record<PowerAction, PowerOperation> = {
  "power-on": PowerOperation.ON,
  "power-off": PowerOperation.FORCE_OFF,
  "graceful-shutdown": PowerOperation.GRACEFUL_SHUTDOWN,
  restart: PowerOperation.FORCE_RESTART,
  "graceful-restart": PowerOperation.GRACEFUL_RESTART,
  "power-cycle": PowerOperation.RESET,
};

const SERVICES: Record<MtlsService, SwitchService> = {
  nvue_api: SwitchService.NVUE_API,
  scale_up_fabric_telemetry: SwitchService.SCALE_UP_FABRIC_TELEMETRY,
  scale_up_fabric_manager: SwitchService.SCALE_UP_FABRIC_MANAGER,
  scale_up_fabric_telemetry_interface: SwitchService.SCALE_UP_FABRIC_TELEMETRY_INTERFACE,
};

type Filters = Pick<ApplyFirmwareObjectRequest, "componentFilters" | "nodeDescriptorComponentFilters">;

/** RMS looks a node's filter up by type or by descriptor, so both are given. The nodes share a rack, and so these. */
function componentFilters(components: string[], node: NodeInfo | undefined): Filters {
  if (components.length === 0 || !node) return { componentFilters: {}, nodeDescriptorComponentFilters: [] };
  // RMS refuses a filter with any of the profile's other attributes, which a node with a type may have.
  const { role = "", vendor = "", product_family = "" } = node.nodeDescriptor?.attributes ?? {};
  const nodeDescriptor = { attributes: { role, vendor, product_family } };
  return {
    componentFilters: node.type ? { [nodeTypeToNumber(node.type)]: { components } } : {},
    nodeDescriptorComponentFilters: [{ nodeDescriptor, componentFilter: { components } }],
  };
}

/** `sample` is any node of the batch: they have the same batch key. */
export function sendBatch(rms: Rms, action: BatchAction, sample: Node, infos: NodeInfo[]): Promise<BatchReply> {
  const nodes = { nodes: infos };
  const hostsOnly = { nodes: infos.map((info) => ({ ...info, bmcEndpoint: undefined })) };
  switch (action.kind) {
    case "power":
      return rms.batchSetPowerState({ nodes, operation: POWER[action.action] });
    case "disable-mtls":
      return rms.batchDisableSwitchMtls({ nodes, services: action.services.map((name) => SERVICES[name]) });
    case "certificate":
    case "rack-certificate":
      return rms.configureSwitchCertificate({
        nodes: hostsOnly,
        services: action.services.map((name) => SERVICES[name]),
        // RMS has no hello for telemetry, and refuses to test nothing.
        testHello: action.services.some((name) => name !== "scale_up_fabric_telemetry"),
        domain: (action.kind === "certificate" && action.domain) || undefined,
      });
    case "password":
    case "first-password":
    case "new-password": {
      // With the wanted password as the current one too, RMS falls back to the factory login only where it must.
      const { username = "", password = "" } = sample.nvos?.login ?? {};
      return rms.updateSwitchSystemPassword({ nodes: hostsOnly, username, password: sample.newPassword ?? password });
    }
    case "factory-reset":
      return rms.batchResetSwitchFactoryDefault({ nodes, allowSshFallback: sample.allowsSsh === true });
    case "firmware":
    case "image": {
      const build = sample.profile?.rack_hardware_class ?? "prod";
      const update = {
        nodes,
        rackId: sample.rackId ?? "",
        configJson: action.manifest,
        accessToken: action.accessToken || "NOAUTH",
        hardwareType: sample.profile?.rack_hardware_type || "any",
      };
      if (action.kind === "image") {
        return rms.applySwitchSystemImage({ ...update, softwareType: build, allowOnieRecovery: false });
      }
      const filters = componentFilters(action.components, infos[0]);
      return rms.applyFirmwareObject({ ...update, ...filters, firmwareType: build, forceUpdate: action.force });
    }
  }
}
