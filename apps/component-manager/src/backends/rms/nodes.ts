// How a switch is described to RMS, which stores nothing about it between calls.
import { isHostName } from "@signalbox/model";
import { type NodeInfo, NodeType, type Endpoint as WireEndpoint } from "@signalbox/proto/rms";
import type { RackProfile } from "@signalbox/service/settings";
import type { Endpoint, Node } from "../backend.ts";

const BMC_PORT = 443;

const TYPES = new Map<string, NodeType>([
  ["nvidia/gb200", NodeType.SWITCH_GB200_NVIDIA],
  ["nvidia/gb300", NodeType.SWITCH_GB300_NVIDIA],
  ["nvidia/vrnvl72", NodeType.SWITCH_VRNVL72_NVIDIA],
]);

/** Why RMS cannot be asked about this node. */
export function obstacle({
  id,
  rackId,
  profile,
  hostName,
}: Node): { outcome: "invalid" | "rejected"; message: string } | undefined {
  if (!rackId) {
    const message = `RMS needs a rack, and switch ${id} has none: import its expected switch with a rack_id`;
    return { outcome: "invalid", message };
  }
  // Without its name RMS would remove the switch's mTLS, and then fail to verify the new certificate.
  if (hostName !== undefined && !isHostName(hostName)) {
    const message = `[signalbox.backend] host_name makes ${JSON.stringify(hostName)} for switch ${id}, which is no host name: correct the inventory or the template`;
    return { outcome: "invalid", message };
  }
  if (profile) return undefined;
  const cure = "import the expected rack with a rack_profile_id that the site file has under [rack_profiles]";
  return { outcome: "rejected", message: `RMS needs the profile of rack ${rackId}: ${cure}` };
}

/**
 * Power must not wait for the inventory to be put right. RMS takes no lock for it and only calls the BMC, so any rack
 * id and any type of switch get the request through.
 */
export function forPower(node: Node, profiles: RackProfile[]): Node {
  return {
    ...node,
    rackId: node.rackId ?? "no-rack",
    profile: node.profile ?? profiles[0] ?? null,
    hostName: undefined,
  };
}

function descriptorOf(
  profile: RackProfile | null,
): Record<string, string> & { vendor: string; product_family: string } {
  const role = profile?.rack_capabilities.switch;
  return {
    ...profile?.attributes,
    ...role?.attributes,
    role: "switch",
    vendor: role?.vendor ?? "",
    product_family: profile?.product_family ?? "",
  };
}

function wireEndpoint({ ip, mac, login }: Endpoint, port: number, hostName?: string): WireEndpoint {
  return {
    interface: { ipAddress: ip, macAddress: mac, hostName },
    port,
    credentials: { auth: { $case: "userPass", value: { username: login.username, password: login.password } } },
  };
}

export function nodeInfo({ id, rackId, profile, bmc, nvos, hostName }: Node, nvuePort: number): NodeInfo {
  const attributes = descriptorOf(profile);
  return {
    nodeId: id,
    rackId: rackId ?? "",
    type: TYPES.get(`${attributes.vendor}/${attributes.product_family}`.toLowerCase().replace(/[\s_-]/g, "")),
    nodeDescriptor: { attributes },
    bmcEndpoint: bmc ? wireEndpoint(bmc, BMC_PORT) : undefined,
    hostEndpoint: nvos ? wireEndpoint(nvos, nvuePort, hostName) : undefined,
    additionalHostEndpoints: [],
  };
}
