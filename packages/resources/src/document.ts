// One document of a resource file: a kind, the switches that it is for, and a spec.
import { z } from "zod";
import type { Owner } from "./kind.ts";
import { KIND_NAMES, KINDS, type KindName } from "./kinds/index.ts";
import { fields, text } from "./values.ts";

export interface Problem {
  path: string[];
  message: string;
}

const MAX_TEXT = 1024;
const PLACEHOLDERS = new Map<string, (owner: Owner) => string | null>([
  ["name", ({ name }) => name],
  ["rack", ({ rackId }) => rackId],
  ["serial", ({ serialNumber }) => serialNumber],
]);

export const line = text
  .trim()
  .min(1, "is empty")
  .max(MAX_TEXT, `is longer than ${MAX_TEXT} characters`)
  .refine((given) => !given.includes("\0") && given.isWellFormed(), "is not plain text");

const selector = fields({
  rack: line.optional(),
  labels: line.optional(),
  all: z.literal(true, "can only be true").optional(),
}).refine(({ rack, labels, all }) => (all === true) === (rack === undefined && labels === undefined), {
  error: "takes a rack or labels, or else all: true",
  when: ({ issues }) => issues.length === 0,
});

const document = fields({
  kind: text,
  name: text
    .regex(/^[a-z\d][a-z\d.-]{0,62}$/, "must be at most 63 small letters, digits, hyphens and dots")
    .default("default"),
  switch: line.optional(),
  selector: selector.optional(),
  // As in Kubernetes, the annotation pauses whatever its value. So `false` is refused rather than taken for a reason.
  annotations: fields({
    paused: z
      .union([z.literal(true), z.null(), z.literal(""), line], "must be the reason for the pause; remove it to unpause")
      .refine((reason) => !/[^\P{Cc}\t\r\n]/u.test(String(reason)), "holds a control character")
      .transform((reason) => (typeof reason === "string" && reason) || "the annotation paused")
      .optional(),
  }).nullish(),
  spec: z.unknown().optional(),
});

export type ResourceDocument = z.output<typeof document>;

export function problemsOf({ issues }: z.ZodError, within: string[] = []): Problem[] {
  return issues.flatMap((issue) => {
    const path = [...within, ...issue.path.map(String)];
    const { message } = issue;
    if (issue.code !== "unrecognized_keys") return { path, message };
    return issue.keys.map((key) => ({ path: [...path, key], message }));
  });
}

/** All but the spec, which may differ from switch to switch. A document of one of `siteKinds` is for no switch. */
export function parseDocument(value: unknown, siteKinds: readonly string[] = []): ResourceDocument | Problem[] {
  const parsed = document.safeParse(value);
  const problems = parsed.success ? [] : problemsOf(parsed.error);
  const known = [...KIND_NAMES, ...siteKinds];
  const given: unknown = Object(value).kind;
  const kind = known.find((name) => typeof given === "string" && name.toLowerCase() === given.trim().toLowerCase());
  if (!kind && typeof given === "string")
    problems.unshift({
      path: ["kind"],
      message: `${JSON.stringify(given.slice(0, 80))} is not one of ${known.join(", ")}`,
    });
  if (!kind || !parsed.success) return problems;

  const hasSwitch = parsed.data.switch !== undefined;
  if (siteKinds.includes(kind) && hasSwitch) return [{ path: ["switch"], message: `is not for a ${kind}` }];
  if (!siteKinds.includes(kind) && hasSwitch === (parsed.data.selector !== undefined))
    return [{ path: [], message: "needs either a switch or a selector" }];
  return { ...parsed.data, kind };
}

/** The spec for one switch, with its placeholders filled in. */
export function parseSpec(kind: KindName, given: unknown, owner: Owner): { spec: object } | Problem[] {
  let spec = given ?? {};
  for (const field of KINDS[kind].personal ?? []) {
    const template = (spec as Record<string, unknown>)[field];
    if (typeof template !== "string") continue;
    let message = "";
    const filled = template.replace(/\{(\w{1,80})\}/g, (whole, name: string) => {
      const value = PLACEHOLDERS.get(name)?.(owner);
      if (value === undefined) message = `${whole} is not one of {${[...PLACEHOLDERS.keys()].join("}, {")}}`;
      else if (!value) message = `the switch ${owner.name || owner.serialNumber} has no ${name}`;
      return value ?? "";
    });
    if (message) return [{ path: ["spec", field], message }];
    spec = { ...spec, [field]: filled };
  }
  const parsed = KINDS[kind].spec.safeParse(spec);
  return parsed.success ? { spec: parsed.data } : problemsOf(parsed.error, ["spec"]);
}

const ANY_OWNER: Owner = { name: "name", rackId: "rack", serialNumber: "serial" };

/** A selector's spec in its one spelling, with its placeholders left as they are. */
export function parseTemplate(kind: KindName, given: unknown): { spec: object } | Problem[] {
  const parsed = parseSpec(kind, given, ANY_OWNER);
  if (Array.isArray(parsed)) return parsed;
  const templates = Object.entries(given ?? {}).filter(([field]) => KINDS[kind].personal?.includes(field));
  return { spec: { ...parsed.spec, ...Object.fromEntries(templates) } };
}
