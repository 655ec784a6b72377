import { join } from "node:path";
import { errorMessage } from "@signalbox/model";
import { writeFileAtomically } from "@signalbox/servers";
import { followAccess } from "@signalbox/service";
import type { RuleSet } from "@signalbox/service/settings";
import { stringify } from "smol-toml";
import type { Supervisor } from "./supervisor.ts";

/**
 * Keeps the last good rules of `sources` in a file for a service to follow, and returns the arguments that give it that
 * file. So a replica that restarts while the site file is broken has the same rules as the others.
 */
export async function passAccessOn(supervisor: Supervisor, set: RuleSet, sources: string[]): Promise<string[]> {
  const { folder, log } = supervisor;
  const keys = set.key.split(".");
  const path = join(folder.path, "running", `${keys.at(-1)}.toml`);
  let written: Promise<void> | undefined;
  const following = followAccess(set, sources, log, (rules) => {
    const table = keys.reduceRight<object>((inner, key) => ({ [key]: inner }), rules);
    const write = (): Promise<void> => writeFileAtomically(path, stringify(table));
    const complain = (error: unknown): void =>
      log.error(`the new ${set.title} are not in force: cannot write ${path}: ${errorMessage(error)}`);
    written = written ? written.then(write).catch(complain) : write();
  });
  supervisor.onStop(async () => following[Symbol.dispose]());
  await written;
  return ["--config", path];
}
