import type pg from "pg";

/** Far more than the product has. It guards against a statement whose text varies with its values. */
const MAX_STATEMENTS = 1_000;

const names = new Map<string, string>();

function nameOf(text: string): string | undefined {
  if (!names.has(text) && names.size < MAX_STATEMENTS) names.set(text, `s${names.size}`);
  return names.get(text);
}

/** Names every statement that has parameters, and so prepares it, since planning one of ours costs more than running it. */
export function prepared(config: unknown, values: unknown): unknown {
  const isPreparable = typeof config === "object" && Array.isArray(values) && values.length > 0;
  return isPreparable ? { ...config, name: nameOf((config as pg.QueryConfig).text) } : config;
}
