// What is stored for a document, given what was stored before. The same for a request and for a selector's own work.
import { hash, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type DeclaredResource, type ResourceSpec, type Selector, selectorFields } from "@signalbox/model";

export type Held = Pick<DeclaredResource, "pause" | "isAnnotated">;
type Revised = Pick<DeclaredResource, "spec" | "generation" | "changedBy" | "changedAt">;

export const NOT_HELD: Held = { pause: null, isAnnotated: false };

/** `selector` is null for a kind of the site's, which its name alone identifies. */
export function declarationId(kind: string, name: string, selector: Selector | null): string {
  return hash("sha256", JSON.stringify([kind, name, selector && selectorFields(selector)])).slice(0, 16);
}

/** A pause that an operator made outlasts every document. */
export function heldAfter(before: Held | undefined, wanted: Held): Held {
  const stays = before?.pause && (!before.isAnnotated || before.pause.reason === wanted.pause?.reason);
  const { pause, isAnnotated } = stays ? before : wanted;
  return { pause, isAnnotated };
}

/** Only a change of the spec, unless `isNew` says otherwise, makes a new generation. */
export function revised(
  before: Revised | undefined,
  spec: ResourceSpec,
  by: string,
  now: Date,
  isNew = false,
): Revised {
  if (!before || isNew || !isDeepStrictEqual(before.spec, spec))
    return { spec, generation: (before?.generation ?? 0) + 1, changedBy: by, changedAt: now };
  return { spec, generation: before.generation, changedBy: before.changedBy, changedAt: before.changedAt };
}

export type WantedFields = Omit<DeclaredResource, "id" | "generation" | "changedBy" | "changedAt">;

export function declare(
  wanted: WantedFields,
  before: DeclaredResource | undefined,
  by: string,
  now: Date,
): DeclaredResource {
  return {
    ...wanted,
    id: before?.id ?? randomUUID(),
    ...revised(before, wanted.spec, by, now),
    ...heldAfter(before, wanted),
  };
}
