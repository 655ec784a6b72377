// Text that PostgreSQL cannot store, or that would be stored as something else, is refused before any handler sees it.
import { isUtf8 } from "node:buffer";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import type { RpcError, Service } from "@signalbox/proto/grpc";
import { invalid } from "./refusals.ts";

const LONE_SURROGATE = "\ud800";
const MAX_FIELD_NAME = 200;

/** Only these are searched for the field, since a search of every large request would take seconds. */
const withBadText = new WeakSet<object>();

/** The usual decoder turns bad UTF-8 into U+FFFD, which hides it. Here it becomes text that `textRefusal` finds. */
function decodeText(bytes: Uint8Array): string {
  return isUtf8(bytes) ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString() : LONE_SURROGATE;
}

class MarkingReader extends BinaryReader {
  sawBadText = false;

  override string(): string {
    const text = super.string();
    this.sawBadText ||= text === LONE_SURROGATE || text.includes("\0");
    return text;
  }
}

function decodeMarking(decode: (reader: BinaryReader) => object, bytes: Buffer): object {
  const reader = new MarkingReader(bytes, decodeText);
  const request = decode(reader);
  if (reader.sawBadText) withBadText.add(request);
  return request;
}

export function markingBadText(service: Service): Service {
  const methods = Object.entries(service).map(([name, method]) => {
    // Generated decoders take a reader as readily as bytes.
    const decode = method.requestDeserialize as (input: unknown) => object;
    return [name, { ...method, requestDeserialize: (bytes: Buffer) => decodeMarking(decode, bytes) }];
  });
  return Object.fromEntries(methods);
}

export function snakeCase(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

function findBadText(value: unknown): { path: string; cause: string } | undefined {
  if (typeof value === "string") {
    if (value.includes("\0")) return { path: "", cause: "holds a NUL character" };
    return value.isWellFormed() ? undefined : { path: "", cause: "is not valid UTF-8" };
  }
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return undefined;
  for (const [key, part] of Object.entries(value)) {
    const found = findBadText(key) ?? findBadText(part);
    if (!found) continue;
    const name = "$case" in value ? String(value.$case) : key;
    return { ...found, path: (Array.isArray(value) ? `[${key}]` : `.${snakeCase(name)}`) + found.path };
  }
  return undefined;
}

export function textRefusal(request: object): RpcError | undefined {
  const found = withBadText.has(request) ? findBadText(request) : undefined;
  return found && invalid(found.path.slice(1, MAX_FIELD_NAME).toWellFormed(), found.cause);
}
