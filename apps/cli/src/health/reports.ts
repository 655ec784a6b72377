import type { HealthKind } from "@signalbox/model";
import type { ObjectHealth } from "@signalbox/proto/api";
import { Expected } from "@signalbox/proto/api";
import { HealthReport } from "@signalbox/proto/health";
import { type Done, forEachObject } from "../kit/each.ts";
import { CliError } from "../kit/errors.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { confirm } from "../kit/prompt.ts";
import { narrowFilterOf } from "../kit/selection.ts";
import type { Run, Session } from "../kit/session.ts";
import { count, someOf } from "../kit/text.ts";
import { healthText } from "./describe.ts";
import { selectedHealth, targetOf } from "./selection.ts";

interface AddOptions extends SelectionOptions {
  source: string;
  alert?: string;
  target?: string;
  message?: string;
  classification?: string[];
  replace?: boolean;
}

/** A forgotten selection must not mean the whole site. */
async function chosen(
  kind: HealthKind,
  session: Session<SelectionOptions>,
  offersAll: boolean,
): Promise<ObjectHealth[]> {
  const { args, options } = session;
  if (kind === "switch") narrowFilterOf(session, { offersAll });
  else if (options.all ? args.length > 0 : args.length === 0 && !options.selector)
    throw new CliError(`either name the racks, or choose them with ${offersAll ? "--all or " : ""}-l`);
  const found = await selectedHealth(kind, session);
  if (found.length === 0) throw new CliError(`no ${kind} matches`);
  return found;
}

const phrase = (kind: HealthKind, objects: ObjectHealth[]): string =>
  `${count(objects.length, kind)} (${someOf(objects.map(({ name }) => name))})`;

function done(name: string, { health }: { health?: ObjectHealth }): Done {
  return { data: health ?? { name }, text: `${name}: ${healthText(health?.summary)}` };
}

export function add(kind: HealthKind): Run<AddOptions> {
  return async (session) => {
    const { options } = session;
    const { source, alert, target, message, classification, replace = false } = options;
    if (!alert && (!replace || target || message || classification))
      throw new CliError("say what is wrong with --alert; only a plain --replace needs none");
    const alerts = alert ? [{ id: alert, target, message, classifications: classification }] : [];
    const report = HealthReport.create({ source, alerts });
    const objects = await chosen(kind, session, false);
    if (replace)
      await confirm(options, `hide every alert but a leak on ${phrase(kind, objects)}, until the report is removed`);
    const client = await session.api();
    await forEachObject(options, objects, async ({ id, name }) =>
      done(name, await client.health.insertHealthReport({ target: targetOf(kind, id), report, replace })),
    );
  };
}

export function remove(kind: HealthKind): Run<SelectionOptions & { source: string }> {
  return async (session) => {
    const { options } = session;
    const { source } = options;
    const hasIt = ({ sources }: ObjectHealth): boolean => sources.some(({ report }) => report?.source === source);
    const selected = await chosen(kind, session, true);
    // One that is named gets the server's refusal. Of a selection, only those with such a report are meant.
    const objects = session.args.length > 0 ? selected : selected.filter(hasIt);
    if (objects.length === 0) throw new CliError(`no ${kind} that matches has a report of ${JSON.stringify(source)}`);
    const leaking = objects.filter((one) => hasIt(one) && one.summary?.status === "leaking");
    if (leaking.length > 0)
      await confirm(options, `remove the report of ${source} during a leak, from ${phrase(kind, leaking)}`);
    const client = await session.api();
    await forEachObject(options, objects, async ({ id, name, sources }) => {
      const seen = sources.flatMap(({ report }) => (report?.source === source ? report.alerts : []));
      const alerts = seen.map((alert) => `${alert.id}/${alert.target ?? ""}`);
      const expected = options.yes ? undefined : Expected.create({ alerts });
      return done(name, await client.health.removeHealthReport({ target: targetOf(kind, id), source, expected }));
    });
  };
}
