// The settings as they may be shown. They are picked by the schema, so whatever it does not describe is left out: a
// site file holds other parts of NICo too, with secrets of their own.
import { REDACTED } from "@signalbox/model";
import { z } from "zod";
import { type Settings, settingsSchema } from "./schema.ts";

const SECRET_KEY = /password$/;
/** A login, a path or a query in an address may be its secret, so only the scheme and the hosts are kept. */
const ADDRESS = /^(\w+:\/\/)(?:.*@)?([^/?#]*)(.*)$/s;

function shownText(text: string): string {
  const [, scheme, hosts, rest] = ADDRESS.exec(text) ?? [];
  if (!scheme) return text;
  // An `@` that follows the host makes it uncertain where the host is.
  if (/[?#/].*@/s.test(text.slice(scheme.length))) return scheme + REDACTED;
  return scheme + hosts + (rest ? `/${REDACTED}` : "");
}

function shown(schema: z.core.$ZodType, value: unknown, key: string): unknown {
  if (value === undefined || schema instanceof z.ZodUnknown) return undefined;
  if (SECRET_KEY.test(key)) return REDACTED;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)
    return shown(schema.unwrap(), value, key);
  const table = value as Record<string, unknown>;
  const fields = (schemas: [string, z.core.$ZodType][]): object =>
    Object.fromEntries(schemas.map(([name, field]) => [name, shown(field, table[name], name)]));
  if (schema instanceof z.ZodObject) return fields(Object.entries(schema.shape));
  // Attributes are free text that is passed on to RMS.
  if (schema instanceof z.ZodRecord && key === "attributes")
    return Object.fromEntries(Object.keys(table).map((name) => [name, REDACTED]));
  if (schema instanceof z.ZodRecord) return fields(Object.keys(table).map((name) => [name, schema.valueType]));
  return typeof value === "string" ? shownText(value) : value;
}

export function withoutSecrets(settings: Settings): unknown {
  return shown(settingsSchema, settings, "");
}
