import { join } from "node:path";
import { errorMessage } from "@signalbox/model";
import { writeFileAtomically } from "@signalbox/servers";
import { followAccess } from "@signalbox/service";
import { stringify } from "smol-toml";
import type { SitePlan } from "./site-plan.ts";
import type { Supervisor } from "./supervisor.ts";

/**
 * Keeps the last good rules of access in a file for the component managers to follow, and returns its path. So one that
 * restarts while the site file is broken has the same rules as the others.
 */
export async function passAccessOn(supervisor: Supervisor, plan: SitePlan): Promise<string> {
  const { folder, log } = supervisor;
  const path = join(folder.path, "running", "access.toml");
  let written: Promise<void> | undefined;
  const following = followAccess(plan.accessFiles, log, (access) => {
    const write = (): Promise<void> => writeFileAtomically(path, stringify({ signalbox: { access } }));
    const complain = (error: unknown): void =>
      log.error(`the new rules of access are not in force: cannot write ${path}: ${errorMessage(error)}`);
    written = written ? written.then(write).catch(complain) : write();
  });
  supervisor.onStop(async () => following[Symbol.dispose]());
  await written;
  return path;
}
