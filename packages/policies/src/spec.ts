// The document of a FirmwarePolicy (X45).
import { type Selector, type StrategyText, strategySchema } from "@signalbox/model";
import { fields, line, listOf, type Problem, problemsOf, text } from "@signalbox/resources";
import { z } from "zod";

const MAX_RACKS = 500;

function oneOf<const Word extends string>(...words: Word[]): z.ZodType<Word> {
  return text
    .trim()
    .toLowerCase()
    .pipe(z.enum(words, `must be one of ${words.join(", ")}`));
}

function some<Item>(item: z.ZodType<Item>, most: number): z.ZodType<Item[]> {
  return listOf(item, most)
    .refine((items) => items.length > 0, "is empty")
    .transform((items) => [...new Set(items)]);
}

const digest = text
  .trim()
  .toLowerCase()
  .transform((given) => given.replace(/^sha256:/, ""))
  .refine((given) => /^[\da-f]{64}$/.test(given), "must be 64 hexadecimal digits");

const url = line.superRefine((given, context) => {
  const { protocol = "", username, password } = URL.parse(given) ?? {};
  if (!/^https?:$/.test(protocol)) context.addIssue("must be an http or https address");
  else if (username || password) context.addIssue("must not hold a login, since every viewer can read a policy");
});

const givenManifest = fields({ file: line.optional(), url: url.optional(), digest: digest.optional() })
  .refine(({ file, url }) => file === undefined || url === undefined, "takes a file or a url, and not both")
  .refine((given) => Object.keys(given).length > 0, "needs a file or a url");

export type GivenManifest = z.output<typeof givenManifest>;

export function parseGivenManifest(value: unknown): GivenManifest | Problem[] {
  const parsed = givenManifest.safeParse(value);
  return parsed.success ? parsed.data : problemsOf(parsed.error, ["spec", "manifest"]);
}

const option = z.unknown().optional();

const spec = fields({
  mode: oneOf("report", "enforce").default("report"),
  racks: some(line, MAX_RACKS).optional(),
  // By now the manifest has been stored.
  manifest: fields({ url: url.optional(), digest }),
  access_token_credential: line.optional(),
  activities: some(oneOf("firmware", "nvos", "fabric"), 16).optional(),
  components: some(oneOf("bmc", "cpld", "bios"), 16).optional(),
  nvos_first: z.boolean("must be true or false").optional(),
  rollout: fields({ waves: option, window: option, soak: option, max_concurrent: option, max_failures: option })
    .transform((given) => given as StrategyText)
    .optional(),
});

export type PolicySpec = z.output<typeof spec>;

export function parsePolicy(given: unknown, selector: Selector | null): { spec: PolicySpec } | Problem[] {
  const parsed = spec.safeParse(given);
  if (!parsed.success) return problemsOf(parsed.error, ["spec"]);
  const { racks, activities, components, rollout = {} } = parsed.data;
  const strategy = strategySchema.safeParse(rollout);
  const problems = strategy.success ? [] : problemsOf(strategy.error, ["spec", "rollout"]);
  if ((racks === undefined) === (selector === null))
    problems.push({ path: [], message: "needs either a selector or spec.racks" });
  if (activities?.every((one) => one === "fabric"))
    problems.push({ path: ["spec", "activities"], message: "must have firmware or nvos" });
  else if (components && activities?.includes("firmware") === false)
    problems.push({ path: ["spec", "components"], message: "are only for firmware" });
  // Their order means nothing, so another order is no change.
  activities?.sort();
  components?.sort();
  return problems.length > 0 ? problems : { spec: parsed.data };
}

/** What a person has chosen. New content at the same address is nobody's decision to try again. */
export function sourceOf({ manifest }: Pick<PolicySpec, "manifest">): string {
  return manifest.url ?? manifest.digest;
}
