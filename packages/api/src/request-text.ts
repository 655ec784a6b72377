// Text that PostgreSQL cannot store, or that would be stored as something else, is refused before any handler sees it.
import { isUtf8 } from "node:buffer";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import type { RpcError, Service } from "@signalbox/proto/grpc";
import { invalid } from "./refusals.ts";

const LONE_SURROGATE = "\ud800";
const MAX_FIELD_NAME = 200;

function decodeText(bytes: Uint8Array): string {
  return isUtf8(bytes) ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString() : LONE_SURROGATE;
}

/** The usual decoder turns bad UTF-8 into U+FFFD, which hides it. Here it becomes text that `textRefusal` finds. */
export function markingBadText(service: Service): Service {
  const methods = Object.entries(service).map(([name, method]) => {
    // Generated decoders take a reader as readily as bytes.
    const decode = method.requestDeserialize as (input: unknown) => unknown;
    return [name, { ...method, requestDeserialize: (bytes: Buffer) => decode(new BinaryReader(bytes, decodeText)) }];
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

export function textRefusal(request: unknown): RpcError | undefined {
  const found = findBadText(request);
  return found && invalid(found.path.slice(1, MAX_FIELD_NAME).toWellFormed(), found.cause);
}
