// The calls that make no job, and so ignore every lock.
import { crc32 } from "node:zlib";
import { PowerOperation, ReturnCode } from "@signalbox/proto/rms";
import { invalid } from "../backend.ts";
import type { ResetType } from "../tray.ts";
import type { World } from "../world.ts";
import type { RmsHandlers } from "./handlers.ts";
import { askEach, noteWhoGets, openBmc, openNvue, readNodes } from "./nodes.ts";

const RESET_TYPE: Partial<Record<PowerOperation, ResetType>> = {
  [PowerOperation.OFF]: "GracefulShutdown",
  [PowerOperation.ON]: "On",
  [PowerOperation.RESET]: "PowerCycle",
  [PowerOperation.FORCE_OFF]: "ForceOff",
  [PowerOperation.FORCE_ON]: "ForceOn",
  [PowerOperation.GRACEFUL_SHUTDOWN]: "GracefulShutdown",
  [PowerOperation.GRACEFUL_RESTART]: "GracefulRestart",
  [PowerOperation.FORCE_RESTART]: "ForceRestart",
};

/** Shared by a rack's trays, and too large for a JavaScript number on purpose. */
const chassisSerial = (rackId: string): bigint => 2n ** 60n + BigInt(crc32(rackId));

export function deviceHandlers(
  world: World,
): RmsHandlers<"batchSetPowerState" | "batchGetPowerState" | "batchGetNodeDeviceInfo"> {
  return {
    batchSetPowerState({ nodes, operation }) {
      const type = RESET_TYPE[operation];
      if (!type) throw invalid("operation must be specified");
      return askEach(readNodes(world, nodes), (node) => {
        noteWhoGets(world, node, "bmc", type);
        openBmc(world, node).power(type, world.clock.now);
      });
    },

    batchGetPowerState({ nodes }) {
      const { answers, response } = askEach(readNodes(world, nodes), (node) => ({
        nodeId: node.id,
        pstate: openBmc(world, node).powerOn ? "ON" : "OFF",
      }));
      return { response, nodePowerStates: answers };
    },

    batchGetNodeDeviceInfo({ nodes }) {
      const { answers, response } = askEach(readNodes(world, nodes), (node) => {
        const { rackId, slot, tray } = openNvue(world, node).spec;
        return { nodeId: node.id, chassisSn: chassisSerial(rackId), slotNumber: slot, trayIndex: tray };
      });
      const reasons = response.nodeResults
        .filter((result) => result.status === ReturnCode.FAILURE)
        .map((result) => `${result.nodeId}: ${result.errorMessage}`);
      const message = [response.message, ...reasons].join("; ");
      return { status: response.status, message, nodeDeviceDetails: answers, stats: response.stats };
    },
  };
}
