// What the audit record keeps of a message. Text is kept only from the fields named here, so a new field that holds a
// secret is left out without anybody having to remember it.
import { foreignText } from "@signalbox/model";
import { snakeCase } from "../request-text.ts";

const NAMES_A_TARGET = /^(ids?|macs?|ips?|names?|switch(es)?|racks?|server)$|(Ids?|Macs?|Name|Ip|Address(es)?|Number)$/;
const SAYS_WHAT_HAPPENED = new Set(
  `action bundle command components credentialType error kind kinds labelSelector macAddresses outcome phases reason refusal
   macAddr mode resolution source state states status updateMask version firmwareVersion`.split(/\s+/),
);
const MAX_VALUES = 500;
const MAX_DEPTH = 8;
const MAX_TEXT = 256;

const shortened = (text: string): string => foreignText(text.slice(0, MAX_TEXT));

/** With the field names of the .proto files, and without what is empty, false or 0. A long list ends in a count. */
export function summarise(message: unknown): object {
  let left = MAX_VALUES;

  function visitList(items: unknown[], field: string, depth: number): unknown[] | undefined {
    const kept: unknown[] = [];
    let seen = 0;
    for (; seen < items.length && left > 0; seen++) {
      left--;
      const item = visit(items[seen], field, depth + 1);
      if (item !== undefined) kept.push(item);
    }
    if (seen < items.length) kept.push(`and ${items.length - seen} more`);
    return kept.length > 0 ? kept : undefined;
  }

  function visitFields(fields: object, field: string, depth: number): object | undefined {
    const kept = Object.entries(fields)
      .slice(0, MAX_VALUES)
      .flatMap(([key, value]) => {
        const [name, inner] = typeof value?.$case === "string" ? [value.$case, value.value] : [key, value];
        left--;
        // A wrapped id has its text in `value`.
        const summary = visit(inner, name === "value" && field.endsWith("Id") ? field : name, depth + 1);
        // The chosen case of a oneof is kept even when it is empty, because it can be all that a request says.
        const said = summary ?? (inner === value ? undefined : {});
        return said === undefined ? [] : [[snakeCase(shortened(name)), said]];
      });
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
  }

  function visit(value: unknown, field: string, depth: number): unknown {
    if (!value || depth > MAX_DEPTH || ArrayBuffer.isView(value)) return undefined;
    if (typeof value === "string") {
      return NAMES_A_TARGET.test(field) || SAYS_WHAT_HAPPENED.has(field) ? shortened(value) : undefined;
    }
    if (typeof value === "bigint") return String(value);
    if (typeof value !== "object") return value;
    return Array.isArray(value) ? visitList(value, field, depth) : visitFields(value, field, depth);
  }

  return visit(message, "", 0) ?? {};
}
