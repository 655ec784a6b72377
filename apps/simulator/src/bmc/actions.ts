import { randomUUID } from "node:crypto";
import { FaultKind, JobKind } from "@signalbox/proto/simulator";
import { RESET_TYPES, type ResetType, type Tray } from "../tray.ts";
import type { World } from "../world.ts";
import { failure, notFound, type Reply, SUCCESS } from "./replies.ts";
import { ASICS, MANAGER, MANAGER_RESET_TYPES, readResource, SYSTEM, TASKS, TRAY_CHASSIS } from "./resources.ts";

export interface Action {
  name: string;
  types: readonly string[];
  perform(tray: Tray, type: string, now: number): void;
}

const MAX_TASKS = 100;

const power: Action["perform"] = (tray, type, now) => tray.power(type as ResetType, now);
const at = (owner: string, action: Action): [string, Action] => [`${owner}/Actions/${action.name}`, action];

/** The key is the action's target URL. */
export const ACTIONS = new Map<string, Action>([
  at(SYSTEM, { name: "ComputerSystem.Reset", types: RESET_TYPES, perform: power }),
  at(TRAY_CHASSIS, { name: "Chassis.Reset", types: ["PowerCycle"], perform: power }),
  at(MANAGER, { name: "Manager.Reset", types: MANAGER_RESET_TYPES, perform: (tray, _, now) => tray.rebootBmc(now) }),
  at(MANAGER, { name: "Manager.ResetToDefaults", types: ["ResetAll"], perform: (tray, _, now) => tray.resetBmc(now) }),
  // Resetting one ASIC shows nowhere but in the call counts.
  ...ASICS.map((asic) => at(asic, { name: "Switch.Reset", types: ["ForceRestart"], perform: () => {} })),
]);

export function runAction(world: World, tray: Tray, action: Action, body: Record<string, unknown>): Reply | "cut" {
  const { name } = action;
  const type = body.ResetType ?? (name === "Manager.ResetToDefaults" ? body.ResetToDefaultsType : undefined);
  if (type === undefined) return failure(400, "ActionParameterMissing", `${name} needs ResetType.`, name, "ResetType");
  if (typeof type !== "string" || !action.types.includes(type)) {
    return failure(400, "ActionParameterNotSupported", `${name} does not support this ResetType.`, "ResetType", name);
  }

  const occasion = { trays: [tray], rpc: name };
  const asTask = world.faults.strike(FaultKind.BMC_TASK, occasion);
  if (!asTask?.message) action.perform(tray, type, world.clock.now);
  if (world.faults.strike(FaultKind.BMC_REPLY_CUT, occasion)) return "cut";
  return asTask ? startTask(world, tray, asTask.message) : SUCCESS;
}

export function startTask(world: World, tray: Tray, failure: string): Reply {
  const [oldest] = tray.bmcTasks.keys();
  if (oldest && tray.bmcTasks.size === MAX_TASKS) tray.bmcTasks.delete(oldest);
  const id = randomUUID().slice(0, 8);
  tray.bmcTasks.set(id, {
    endsAt: world.clock.now + world.duration(JobKind.BMC_TASK),
    failure,
    monitorAnswered: false,
  });
  return taskAccepted(world, tray, id);
}

function taskAccepted(world: World, tray: Tray, id: string): Reply {
  return {
    status: 202,
    headers: { Location: `${TASKS}/${id}/Monitor`, "Retry-After": "1" },
    body: { ...readResource(`${TASKS}/${id}`, tray, world), TaskState: "Running", TaskStatus: "OK", Messages: [] },
  };
}

/** Like bmcweb's, the monitor says 204 once, however the task ended, and is then gone. */
export function readTaskMonitor(world: World, tray: Tray, id: string): Reply {
  const task = tray.bmcTasks.get(id);
  if (!task || task.monitorAnswered) return notFound(`${TASKS}/${id}/Monitor`);
  if (world.clock.now < task.endsAt) return taskAccepted(world, tray, id);
  task.monitorAnswered = true;
  return { status: 204 };
}
