import type { Metadata } from "@signalbox/model";
import type { Metadata as MetadataMessage } from "@signalbox/proto/forge";
import { readText } from "./fields.ts";
import { invalid, quoted } from "./refusals.ts";

// Checks names, descriptions and labels against the limits that NICo has.
const MAX_NAME = 256;
const MAX_DESCRIPTION = 1024;
const MAX_LABELS = 16;
const MAX_LABEL_PART = 255;

function readAscii(field: string, text: string, maxLength: number): string {
  if (/\P{ASCII}/u.test(text)) throw invalid(field, `${quoted(text)} is not ASCII`);
  return readText(field, text, maxLength);
}

export function readMetadata(message: MetadataMessage | undefined): Metadata {
  const { name = "", description = "", labels = [] } = message ?? {};
  if (labels.length > MAX_LABELS) throw invalid("metadata.labels", `has ${labels.length}; the limit is ${MAX_LABELS}`);
  const values = new Map<string, string>();
  for (const [index, { key, value = "" }] of labels.entries()) {
    const field = `metadata.labels[${index}]`;
    if (key === "") throw invalid(`${field}.key`, "must not be empty");
    if (values.has(key)) throw invalid(`${field}.key`, `${quoted(key)} is given twice`);
    values.set(readAscii(`${field}.key`, key, MAX_LABEL_PART), readText(`${field}.value`, value, MAX_LABEL_PART));
  }
  return {
    name: readAscii("metadata.name", name, MAX_NAME),
    description: readText("metadata.description", description, MAX_DESCRIPTION),
    labels: Object.fromEntries(values),
  };
}

export function metadataMessage({ name, description, labels }: Metadata): MetadataMessage {
  return {
    name,
    description,
    labels: Object.entries(labels).map(([key, value]) => ({ key, value: value || undefined })),
  };
}
