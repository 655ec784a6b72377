// What the audit record keeps of a message. Text is kept only from the fields named here, so a new field that holds a
// secret is left out without anybody having to remember it.
import { foreignText, POLICY_KIND } from "@signalbox/model";
import { readDocument } from "../config/documents.ts";
import { snakeCase } from "../request-text.ts";

const NAMES_A_TARGET = /^(ids?|macs?|ips?|names?|switch(es)?|racks?|server)$|(Ids?|Macs?|Name|Ip|Address(es)?|Number)$/;
const SAYS_WHAT_HAPPENED = new Set(
  `action bundle command components credentialType error kind kinds labelSelector macAddresses outcome phases reason refusal
   macAddr mode source resolution state states status updateMask version activities description fields ifVersionMatch key labels origin path
   classifications target triggeredBy vendor paths paused removeLabels holder takenBy
   applySet alerts manifestDigests storedManifest waves window soak family`.split(/\s+/),
);
/** These hold a bundle's name or a whole manifest, whose addresses may have passwords. A manifest is noted by its name. */
const VERSION_OR_MANIFEST = new Set(["firmwareVersion", "targetVersion"]);
const MAX_VALUES = 500;
const MAX_DEPTH = 8;
const MAX_TEXT = 256;

const shortened = (text: string): string => foreignText(text.slice(0, MAX_TEXT));

function keepsText(field: string): boolean {
  return NAMES_A_TARGET.test(field) || SAYS_WHAT_HAPPENED.has(field) || VERSION_OR_MANIFEST.has(field);
}

/** A resource document's kind, name and target. Its spec may hold secrets, and is left out. */
function headOf(json: string): object {
  const document = readDocument({ origin: "", json });
  if (Array.isArray(document)) return { isInvalid: true };
  // Whether a policy may flash is what an auditor looks for.
  const mode: unknown = document.kind === POLICY_KIND ? JSON.parse(json).spec?.mode : undefined;
  return typeof mode === "string" ? { ...document, mode } : document;
}

/** With the field names of the .proto files, and without what is empty, false or 0. A long list ends in a count. */
export function summarise(message: unknown): object {
  let left = MAX_VALUES;
  const isEdit = "edit" in Object(message);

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
    const { json, ...rest } = fields as { json?: string };
    const kept = Object.entries(field === "documents" && json ? { ...rest, ...headOf(json) } : fields)
      .slice(0, MAX_VALUES)
      .flatMap(([key, value]) => {
        const [name, inner] = typeof value?.$case === "string" ? [value.$case, value.value] : [key, value];
        left--;
        // A wrapped id, and a label, have their text in `value`.
        const isWrapped = name === "value" && (field.endsWith("Id") || field === "labels");
        const summary = visit(inner, isWrapped ? field : name, depth + 1);
        // The chosen case of a oneof is kept even when it is empty, because it can be all that a request says.
        const said = summary ?? (inner === value ? undefined : {});
        return said === undefined ? [] : [[snakeCase(shortened(name)), said]];
      });
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
  }

  function visit(value: unknown, field: string, depth: number): unknown {
    // An edit that empties the description says so by an empty one.
    if (value === "" && field === "description" && isEdit) return value;
    if (!value || depth > MAX_DEPTH || ArrayBuffer.isView(value)) return undefined;
    if (typeof value === "string") {
      const isManifest = VERSION_OR_MANIFEST.has(field) && /[{"]/.test(value);
      return keepsText(field) && !isManifest ? shortened(value) : undefined;
    }
    if (field === "setLabels") {
      const labels = Object.entries(value).map(([key, text]) => `${key}=${text}`);
      return visitList(labels, "labels", depth);
    }
    if (typeof value === "bigint") return String(value);
    if (typeof value !== "object") return value;
    return Array.isArray(value) ? visitList(value, field, depth) : visitFields(value, field, depth);
  }

  return visit(message, "", 0) ?? {};
}
