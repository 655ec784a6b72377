/** Part of a site file, with its keys and values as they are written there. */
export type SiteTable = Record<string, unknown>;

function isTable(value: unknown): value is SiteTable {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Table by table. */
export function merge(base: SiteTable, overrides: SiteTable): SiteTable {
  const merged = Object.entries(overrides).map(([key, value]) => {
    const under = base[key];
    return [key, isTable(under) && isTable(value) ? merge(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}
