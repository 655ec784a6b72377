import type { ResourceChange, ResourceFilter } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { confirm } from "../kit/prompt.ts";
import type { Session } from "../kit/session.ts";
import { count } from "../kit/text.ts";
import { filterOf, longDeadline, printChanges, type ResourceOptions } from "./describe.ts";
import { readResources, refuseProblems } from "./files.ts";

function isNarrowed({ args, options }: Session<ResourceOptions>): boolean {
  return args.length > 0 || [options.switch, options.rack, options.selector].some(Boolean);
}

function narrowFilterOf(session: Session<ResourceOptions>): ResourceFilter {
  // An unset shell variable must not widen what is changed.
  if (session.args.some((word) => word.trim() === "")) throw new CliError("an argument is empty");
  if (!isNarrowed(session)) throw new CliError("say which resources: a kind, --switch, --rack or --selector");
  return filterOf(session);
}

function some(changes: ResourceChange[]): ResourceChange[] {
  if (changes.length === 0) throw new CliError("no resource matches");
  return changes;
}

export async function deleteResources(session: Session<ResourceOptions & { file?: string[] }>): Promise<void> {
  const { options } = session;
  if (options.file && isNarrowed(session)) throw new CliError("give either --file or a selection");
  const documents = options.file ? await readResources(options.file) : [];
  const filter = options.file ? undefined : narrowFilterOf(session);
  const { config } = await session.api();
  async function send(dryRun: boolean): Promise<ResourceChange[]> {
    const { changes, problems } = await config.deleteResources({ filter, documents, dryRun }, longDeadline());
    refuseProblems(documents, problems);
    return some(changes);
  }
  if (!options.yes) {
    const total = (await send(true)).reduce((sum, { switches }) => sum + switches.length, 0);
    await confirm(options, `delete ${count(total, "resource")}`);
  }
  printChanges(options.json, await send(false));
}

export async function pause(session: Session<ResourceOptions & { reason: string }>): Promise<void> {
  const request = { filter: narrowFilterOf(session), reason: session.options.reason };
  const { changes } = await (await session.api()).config.pauseResources(request, longDeadline());
  printChanges(session.options.json, some(changes));
}

export async function unpause(session: Session<ResourceOptions>): Promise<void> {
  const request = { filter: narrowFilterOf(session) };
  const { changes } = await (await session.api()).config.unpauseResources(request, longDeadline());
  printChanges(session.options.json, some(changes));
}
