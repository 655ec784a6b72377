// The manager's dump log. An entry appears only when its task has ended.
import { createCipheriv, hash } from "node:crypto";
import { FaultKind, JobKind } from "@signalbox/proto/simulator";
import type { Tray } from "../tray.ts";
import type { World } from "../world.ts";
import { startTask } from "./actions.ts";
import { failure, notFound, type Reply } from "./replies.ts";
import { MANAGER } from "./resources.ts";

export const LOG_SERVICES = `${MANAGER}/LogServices`;
const JOURNAL = `${LOG_SERVICES}/Journal`;
const DUMP = `${LOG_SERVICES}/Dump`;
const ENTRIES = `${DUMP}/Entries`;
export const COLLECT_DUMP = `${DUMP}/Actions/LogService.CollectDiagnosticData`;
/** The size of one that was taken from a real tray. */
const DUMP_BYTES = 7_000_000;

const link = (path: string): object => ({ "@odata.id": path });
const found = (path: string, body: object): Reply => ({ status: 200, body: { ...link(path), ...body } });

/** Its first line names the tray and the entry. The rest does not compress, as a real archive does not. */
function contentOf({ spec }: Tray, id: number): Buffer {
  const title = Buffer.from(`dump ${id} of ${spec.serial}\n`);
  const noise = createCipheriv("aes-256-ctr", hash("sha256", title, "buffer"), Buffer.alloc(16));
  return Buffer.concat([title, noise.update(Buffer.alloc(DUMP_BYTES - title.length))]);
}

export function collectDump(world: World, tray: Tray, body: Record<string, unknown>): Reply {
  if (body.DiagnosticDataType !== "Manager")
    return failure(400, "ActionParameterValueError", "DiagnosticDataType must be Manager.", "DiagnosticDataType");
  const fails = world.faults.strike(FaultKind.BMC_TASK, { trays: [tray], rpc: "POST" })?.message ?? "";
  if (!fails) world.clock.after(world.duration(JobKind.BMC_TASK), () => tray.bmcDumps++);
  return startTask(world, tray, fails);
}

export function readLog(tray: Tray, path: string, accept: string | undefined): Reply {
  const ids = Array.from({ length: tray.bmcDumps }, (_, index) => index + 1);
  if (path === LOG_SERVICES) return found(path, { Members: [link(JOURNAL), link(DUMP)] });
  if (path === JOURNAL) return found(path, {});
  if (path === DUMP) {
    const Actions = { "#LogService.CollectDiagnosticData": { target: COLLECT_DUMP } };
    return found(path, { Entries: link(ENTRIES), Actions });
  }
  if (path === ENTRIES) return found(path, { Members: ids.map((id) => link(`${ENTRIES}/${id}`)) });
  const id = ids.find((one) => [`${ENTRIES}/${one}`, `${ENTRIES}/${one}/attachment`].includes(path));
  if (id === undefined) return notFound(path);
  if (!path.endsWith("/attachment")) return found(path, { AdditionalDataURI: `${path}/attachment` });
  return accept === "application/json" ? { status: 400 } : { status: 200, file: contentOf(tray, id) };
}
