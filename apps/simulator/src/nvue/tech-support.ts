// NVOS's tech-support files. One is made by an action, and NVUE offers no download of it.
import { FaultKind, JobKind } from "@signalbox/proto/simulator";
import type { Tray } from "../tray.ts";
import type { World } from "../world.ts";
import { isTree } from "./tree.ts";

function generate(world: World, tray: Tray): number {
  const action = { state: "running", status: "" };
  const id = tray.nvueActions.push(action);
  const fault = world.faults.strike(FaultKind.NVUE_ACTION_FAILS, { trays: [tray] });
  world.clock.after(world.duration(JobKind.NVUE_APPLY), () => {
    Object.assign(action, fault ? { state: "action_error", status: fault.message } : { state: "action_success" });
    if (!fault) tray.techSupportFiles.push(`nvos_dump_nvos_20260101_${String(id).padStart(6, "0")}.tar.gz`);
  });
  return id;
}

/** Undefined for a request that is about something else. */
export function answerTechSupport(
  world: World,
  tray: Tray,
  route: string,
  body: unknown,
): { status: number; body: unknown } | undefined {
  const start = isTree(body) && body["@generate"];
  if (route === "POST system/tech-support" && isTree(start) && start.state === "start")
    return { status: 201, body: generate(world, tray) };
  if (route === "GET system/tech-support/files")
    return { status: 200, body: Object.fromEntries(tray.techSupportFiles.map((name) => [name, {}])) };
  const action = tray.nvueActions[Number(/^GET action\/(\d+)$/.exec(route)?.[1]) - 1];
  return action && { status: 200, body: action };
}
