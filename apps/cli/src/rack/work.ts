// What the options of an upgrade or a rollout ask for.
import { Activity, RackWork } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { fileName, MIB, readText } from "../kit/files.ts";
import { readSecret } from "../kit/prompt.ts";
import type { RequestOptions } from "../kit/requests.ts";

const MAX_MANIFEST_BYTES = 16 * MIB;
const STORED = "sha256:";
const ACTIVITIES = new Map<string, Activity>([
  ["firmware", Activity.FIRMWARE],
  ["nvos", Activity.NVOS],
  ["fabric", Activity.FABRIC],
]);

export interface WorkOptions extends RequestOptions {
  manifest?: string;
  activity?: string[];
  component?: string[];
  tokenFile?: string;
  force?: boolean;
  nvosFirst?: boolean;
}

export async function readManifest(path: string): Promise<string> {
  const text = await readText(path, MAX_MANIFEST_BYTES);
  // The API takes an empty manifest to mean the rack profile's, which is not what this user asked for.
  if (text.trim() === "") throw new CliError(`${fileName(path)}: the file is empty`);
  return text;
}

/** `sha256:DIGITS` names a manifest that the site has stored. Anything else is a file. */
export async function manifestFields(
  given: string | undefined,
): Promise<{ manifest?: string; storedManifest?: string }> {
  if (given?.startsWith(STORED) && given !== STORED) return { storedManifest: given.slice(STORED.length) };
  return { manifest: given && (await readManifest(given)) };
}

function activityNamed(name: string): Activity {
  const activity = ACTIVITIES.get(name.toLowerCase());
  if (!activity) throw new CliError(`--activity takes ${[...ACTIVITIES.keys()].join(", ")}, not "${name}"`);
  return activity;
}

/** The default activities are named, so that an upgrade without a manifest is refused rather than cut down to its fabric. */
export async function workOf({
  manifest,
  activity = [...ACTIVITIES.keys()],
  component,
  tokenFile,
  force,
  nvosFirst,
}: WorkOptions): Promise<RackWork> {
  return RackWork.fromPartial({
    activities: activity.map(activityNamed),
    ...(await manifestFields(manifest)),
    components: component,
    force,
    nvosFirst,
    accessToken: tokenFile && (await readSecret("token", tokenFile)),
  });
}
