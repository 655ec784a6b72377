import { foreignText } from "@signalbox/model";
import type { BatchGetFirmwareInventoryResponse } from "@signalbox/proto/rms";
import { secretsOf } from "../answers.ts";
import type { Inventory, Node } from "../backend.ts";
import { readEach } from "./devices.ts";
import type { Link } from "./link.ts";
import { isLoginRefusal } from "./login-refusal.ts";

function inventoryIn(reply: BatchGetFirmwareInventoryResponse, nodeId: string, secrets: string[]): Inventory {
  const rows = reply.nodes.find((each) => each.nodeId === nodeId)?.firmwareList;
  if (rows?.length) return { rows: rows.map(({ name, version }) => [name, version]) };
  const reason = reply.response?.nodeResults.find((each) => each.nodeId === nodeId)?.errorMessage ?? "";
  const problem = foreignText(`RMS could not read the switch: ${reason || "it gave no reason"}`, secrets);
  return { problem, isLoginRefused: isLoginRefusal(reason) };
}

export async function readVersions(link: Link, nodes: Node[]): Promise<Inventory[]> {
  const secrets = secretsOf(nodes);
  const answers = await readEach(link, nodes, {
    timeoutMs: link.callTimeoutMs,
    ask: (rms, set) => rms.batchGetFirmwareInventory({ nodes: set }),
    find: (reply, nodeId) => inventoryIn(reply, nodeId, secrets),
  });
  return answers.map((answer) =>
    answer instanceof Error ? { problem: answer.message, isLoginRefused: false } : answer,
  );
}
