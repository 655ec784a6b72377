// Reading a BMC's JSON, in which any property may be absent, null or of another type.
import { foreignText, isFiller, isPlaceholder } from "@signalbox/model";

export type Resource = Record<string, unknown>;

const MAX_VALUE_LENGTH = 128;

export function isResource(value: unknown): value is Resource {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isResource(inner) ? inner[key] : undefined), value);
}

export function stringAt(value: unknown, ...keys: string[]): string | undefined {
  const found = at(value, ...keys);
  return typeof found === "string" && found !== "" ? found : undefined;
}

export function numberAt(value: unknown, ...keys: string[]): number | undefined {
  const found = at(value, ...keys);
  return typeof found === "number" ? found : undefined;
}

export function listAt(value: unknown, ...keys: string[]): unknown[] {
  const found = at(value, ...keys);
  return Array.isArray(found) ? found : [];
}

export function linkAt(value: unknown, ...keys: string[]): string | undefined {
  return stringAt(value, ...keys, "@odata.id");
}

export function linksAt(value: unknown, ...keys: string[]): string[] {
  return listAt(value, ...keys).flatMap((entry) => linkAt(entry) ?? []);
}

/** Text that is fit to store: trimmed and bounded, and absent when it is empty or a placeholder. */
export function valueAt(value: unknown, ...keys: string[]): string | undefined {
  const text = foreignText(
    stringAt(value, ...keys)
      ?.trim()
      .slice(0, MAX_VALUE_LENGTH) ?? "",
  ).trim();
  return text === "" || isPlaceholder(text) ? undefined : text;
}

/** A serial number, model or part number. Absent when it is filler, such as a row of zeros. */
export function identifierAt(value: unknown, ...keys: string[]): string | undefined {
  const text = valueAt(value, ...keys);
  return text === undefined || isFiller(text) ? undefined : text;
}
