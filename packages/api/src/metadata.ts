import type { Metadata, MetadataEdit } from "@signalbox/model";
import type { MetadataEdit as EditMessage } from "@signalbox/proto/api";
import type { Metadata as MetadataMessage } from "@signalbox/proto/forge";
import { readPlain, readProse, readText } from "./fields.ts";
import { invalid, quoted } from "./refusals.ts";

// Checks names, descriptions and labels against the limits that NICo has.
const MIN_EDITED_NAME = 2;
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

export function checkEditedName(field: string, name: string): void {
  if (name.trim().length < MIN_EDITED_NAME) throw invalid(field, `needs at least ${MIN_EDITED_NAME} characters`);
}

export function readMetadataEdit(message: EditMessage | undefined): MetadataEdit {
  const { name: givenName, description, setLabels = {}, removeLabels = [] } = message ?? {};
  const name = givenName?.trim();
  const labels = Object.entries(setLabels);
  if (name === undefined && description === undefined && labels.length + removeLabels.length === 0)
    throw invalid("edit", "must give a name, a description or labels");
  if (name !== undefined) checkEditedName("edit.name", readPlain("edit.name", readAscii("edit.name", name, MAX_NAME)));
  readProse("edit.description", readText("edit.description", description ?? "", MAX_DESCRIPTION));
  for (const [field, { length }] of Object.entries({ "edit.set_labels": labels, "edit.remove_labels": removeLabels }))
    if (length > MAX_LABELS) throw invalid(field, `has ${length}; the limit is ${MAX_LABELS}`);
  for (const [key, value] of labels) {
    const field = `edit.set_labels[${quoted(key)}]`;
    if (key === "") throw invalid("edit.set_labels", "has an empty key");
    if (removeLabels.includes(key)) throw invalid(field, "is also to be removed");
    readPlain(field, readAscii(field, key, MAX_LABEL_PART) + readText(field, value, MAX_LABEL_PART));
  }
  return { name, description, setLabels, removeLabels };
}

/** An import may add labels to edited ones, and so pass the limit. An edit that adds none is then still allowed. */
export function checkLabelCount(before: Metadata, after: Metadata): void {
  const count = Object.keys(after.labels).length;
  if (count > Math.max(MAX_LABELS, Object.keys(before.labels).length))
    throw invalid("edit.set_labels", `would give ${quoted(before.name)} ${count} labels; the limit is ${MAX_LABELS}`);
}

export function metadataMessage({ name, description, labels }: Metadata): MetadataMessage {
  return {
    name,
    description,
    labels: Object.entries(labels).map(([key, value]) => ({ key, value: value || undefined })),
  };
}
