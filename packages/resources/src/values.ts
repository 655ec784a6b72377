// Schemas whose refusals read well after the name of their field.
import { z } from "zod";

const absentOr =
  (message: string) =>
  ({ input }: { input?: unknown }): string =>
    input === undefined ? "is required" : input === null ? "has no value" : message;

export const text = z.string({ error: absentOr("must be text; put it in quotes") });

export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape).join(", ");
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? `is not one of ${known}` : absentOr(`must be a map of ${known}`)(issue),
  });
}

export function listOf<Item>(item: z.ZodType<Item>, most: number): z.ZodType<Item[]> {
  return z.array(item, { error: absentOr("must be a list") }).max(most, `may have at most ${most} entries`);
}

/** Sorted, and without repeats. */
export function setOf(item: z.ZodType<string>, most: number): z.ZodType<string[]> {
  return listOf(item, most).transform((items) => [...new Set(items)].sort());
}
