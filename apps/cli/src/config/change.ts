import { Expected, type ResourceFilter } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { keptPauseText, type PauseOptions, seenPauses } from "../kit/expected.ts";
import { note } from "../kit/output.ts";
import { confirm } from "../kit/prompt.ts";
import { unlessRepeated } from "../kit/repeating.ts";
import type { Session } from "../kit/session.ts";
import { type Changed, filterOf, longDeadline, printChanges, type ResourceOptions, totalOf } from "./describe.ts";
import { readResources, refuseProblems } from "./files.ts";

function isNarrowed({ args, options }: Session<ResourceOptions>): boolean {
  return args.length > 0 || [options.switch, options.rack, options.selector, options.origin, options.set].some(Boolean);
}

function narrowFilterOf(session: Session<ResourceOptions>): ResourceFilter {
  // An unset shell variable must not widen what is changed.
  if (session.args.some((word) => word.trim() === "")) throw new CliError("an argument is empty");
  if (!isNarrowed(session))
    throw new CliError("say which resources: a kind, --switch, --rack, --selector, --origin or --set");
  return filterOf(session);
}

function some(changed: Changed): Changed {
  if (changed.changes.length + changed.declarationChanges.length === 0) throw new CliError("no resource matches");
  return changed;
}

export async function deleteResources(session: Session<ResourceOptions & { file?: string[] }>): Promise<void> {
  const { options } = session;
  if (options.file && isNarrowed(session)) throw new CliError("give either --file or a selection");
  const documents = options.file ? await readResources(options.file) : [];
  const filter = options.file ? undefined : narrowFilterOf(session);
  const { config } = await session.api();
  async function send(dryRun: boolean, expected?: Expected): Promise<Changed & { deletionId?: string }> {
    const { problems, ...changed } = await config.deleteResources(
      { filter, documents, dryRun, expected },
      longDeadline(),
    );
    refuseProblems(documents, problems);
    return some(changed);
  }
  const planned = options.yes ? undefined : await unlessRepeated(send(true));
  if (planned) await confirm(options, `delete ${totalOf(planned)}`);
  printChanges(options, await send(false, planned && Expected.create({ deletionId: planned.deletionId })));
}

export async function pause(session: Session<ResourceOptions & PauseOptions>): Promise<void> {
  const request = { filter: narrowFilterOf(session), reason: session.options.reason };
  const { config } = await session.api();
  let changed = await config.pauseResources(request, longDeadline());
  if (session.options.replace && changed.keptPauses.length > 0)
    changed = await config.pauseResources({ ...request, expected: seenPauses(...changed.keptPauses) }, longDeadline());
  note(changed.keptPauses.map((kept) => keptPauseText("A resource", kept)));
  printChanges(session.options, some(changed));
}

export async function unpause(session: Session<ResourceOptions & { expect?: string[] }>): Promise<void> {
  const pauseIds = session.options.expect;
  const request = { filter: narrowFilterOf(session), expected: pauseIds && Expected.create({ pauseIds }) };
  const changed = await (await session.api()).config.unpauseResources(request, longDeadline());
  printChanges(session.options, some(changed));
}
