import { formatMicros, type Pause, selects } from "@signalbox/model";
import type { Expected, Pause as PauseMessage } from "@signalbox/proto/api";
import { deleteResources, editResources, type Queryable, type ResourceView, updateRows } from "@signalbox/store";
import { declarations } from "@signalbox/store/site";
import { keptEarlier, pauseAfter, pauseId, pauseMessage, requireSeenPause } from "../requests/expected.ts";
import { findDeclarations } from "../storage/declarations.ts";
import type { Changes, SingleChange } from "./changes.ts";
import type { Selected } from "./filter.ts";
import { bySiteKind } from "./site-kinds.ts";

/** Those that only their pause has kept since their selector stopped matching. They must not get to the switch. */
async function strays(db: Queryable, views: ResourceView[]): Promise<Set<string>> {
  const keepers = await findDeclarations(db, { ids: [...new Set(views.flatMap((one) => one.declarationId ?? []))] });
  const selectors = new Map(keepers.map(({ id, selector }) => [id, selector]));
  const isStray = ({ declarationId, owner }: ResourceView): boolean => {
    const selector = selectors.get(declarationId ?? "");
    return Boolean(selector && !selects(selector, owner));
  };
  return new Set(views.filter(isStray).map(({ id }) => id));
}

/** Without a reason, it unpauses. A selector that is paused gives its pause to each resource that it makes. */
export async function setPause(
  tx: Queryable,
  chosen: Selected,
  { by, now, reason }: { by: string; now: Date; reason?: string },
  expected: Expected | undefined,
): Promise<{ changes: Changes; keptPauses: PauseMessage[] }> {
  type Pausable = { kind: string; name: string; pause: Pause | null };
  const wanted = reason === undefined ? null : { by, reason, at: formatMicros(now.getTime() * 1000) };
  const isChanged = ({ pause }: Pausable): boolean => reason !== undefined || pause !== null;
  const kept = new Map<string, Pause>();
  // A pause that a file asked for also stays, and from now on outlasts its annotation.
  function held({ kind, name, pause: present }: Pausable): { pause: Pause | null; isAnnotated: false } {
    if (!wanted) requireSeenPause(expected, `${kind} ${name}`, present);
    const pause = wanted && pauseAfter(expected, `${kind} ${name}`, present, wanted);
    if (pause && wanted && keptEarlier(pause, wanted)) kept.set(pauseId(pause), pause);
    return { pause, isAnnotated: false };
  }
  const actionOf = (one: Pausable): SingleChange["action"] => {
    if (!isChanged(one)) return "unchanged";
    return reason === undefined ? "unpaused" : "paused";
  };

  const changed = chosen.resources.filter(isChanged);
  const edits = changed.map((view) => ({ id: view.id, ...held(view) }));
  const gone = reason === undefined ? await strays(tx, changed) : new Set<string>();
  await deleteResources(tx, { ids: [...gone] });
  await editResources(
    tx,
    edits.filter(({ id }) => !gone.has(id)),
  );
  const declared = chosen.declarations.filter(isChanged).map((one) => ({ ...one, ...held(one) }));
  await updateRows(tx, declarations, "id", declared);
  for (const [kind, own] of bySiteKind(declared)) await kind.stored(tx, own);
  const changes: Changes = {
    resources: chosen.resources.map((view) => ({ ...view, action: gone.has(view.id) ? "deleted" : actionOf(view) })),
    declarations: chosen.declarations.map((declaration) => ({ declaration, action: actionOf(declaration) })),
  };
  return { changes, keptPauses: [...kept.values()].flatMap((pause) => pauseMessage(pause) ?? []) };
}
