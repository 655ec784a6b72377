// Readings of switches. RMS leaves out the nodes that did not answer, and what it says of the others is good.
import { SwitchFault } from "@signalbox/nvue";
import type { BatchGetNodeDeviceInfoResponse, BatchGetPowerStateResponse, NodeSet } from "@signalbox/proto/rms";
import { readError, secretsOf } from "../answers.ts";
import type { Node, Placement } from "../backend.ts";
import { bisecting } from "./bisect.ts";
import type { Link, Rms } from "./link.ts";
import { isLoginRefusal } from "./login-refusal.ts";
import { obstacle } from "./nodes.ts";

type Power = "on" | "off" | "unknown";

/** RMS reads the slots of 16 switches at a time, allows each 90 s, and answers when it has done with all. */
const patientPlacementMs = (nodes: number): number => Math.ceil(nodes / 16) * 90_000 + 10_000;
/** For bring-up, which slot and tray must never hold up. */
const PLACEMENT_TIMEOUT_MS = 3_000;
const POWER_TIMEOUT_MS = 10_000;

/** RMS gives one reason for all that failed, so a `SwitchFault` is certain only for a switch that was asked alone. */
export function placementIn(reply: BatchGetNodeDeviceInfoResponse, nodeId: string): Placement | Error {
  const details = reply.nodeDeviceDetails.find((each) => each.nodeId === nodeId);
  if (details) return { slotNumber: details.slotNumber, trayIndex: details.trayIndex };
  const problem = `RMS could not read the switch: ${reply.message || "it gave no reason"}`;
  return isLoginRefusal(reply.message) ? new SwitchFault("LoginRefused", problem) : new Error(problem);
}

export function powerIn({ nodePowerStates, response }: BatchGetPowerStateResponse, nodeId: string): Power | Error {
  const state = nodePowerStates.find((each) => each.nodeId === nodeId)?.pstate.toLowerCase();
  if (state !== undefined) return state === "on" || state === "off" ? state : "unknown";
  const reason = response?.nodeResults.find((each) => each.nodeId === nodeId)?.errorMessage || response?.message;
  return new Error(`RMS could not read the BMC: ${reason || "it gave no reason"}`);
}

interface Reading<Reply, Result> {
  timeoutMs: number;
  ask(rms: Rms, nodes: NodeSet): Promise<Reply>;
  find(reply: Reply, nodeId: string): Result | Error;
}

export async function readEach<Reply, Result>(
  link: Link,
  nodes: Node[],
  { timeoutMs, ask, find }: Reading<Reply, Result>,
): Promise<(Result | Error)[]> {
  const deadline = Date.now() + timeoutMs;
  const secrets = secretsOf(nodes);
  function failure(error: unknown): Error {
    const redacted = readError("RMS", error, secrets);
    return error instanceof SwitchFault ? new SwitchFault(error.reason, redacted.message) : redacted;
  }
  async function call(part: Node[]): Promise<(Result | Error)[]> {
    const reply = await ask(await link.open(deadline), { nodes: link.describe(part) });
    return part.map(({ id }) => find(reply, id)).map((result) => (result instanceof Error ? failure(result) : result));
  }

  const askable = nodes.filter((node) => !obstacle(node));
  const results = askable.length > 0 ? await bisecting(askable, call, failure) : [];
  const byNode = new Map(askable.map((node, index) => [node, results[index]]));
  return nodes.map((node) => byNode.get(node) ?? new Error(obstacle(node)?.message));
}

export const readPlacement = (link: Link, nodes: Node[], isPatient = false): Promise<(Placement | Error)[]> =>
  readEach(link, nodes, {
    timeoutMs: isPatient ? patientPlacementMs(nodes.length) : Math.min(PLACEMENT_TIMEOUT_MS, link.callTimeoutMs),
    ask: (rms, set) => rms.batchGetNodeDeviceInfo({ nodes: set }),
    find: placementIn,
  });

export const readPower = (link: Link, nodes: Node[]): Promise<(Power | Error)[]> =>
  readEach(link, nodes, {
    timeoutMs: Math.min(POWER_TIMEOUT_MS, link.callTimeoutMs),
    ask: (rms, set) => rms.batchGetPowerState({ nodes: set }),
    find: powerIn,
  });
