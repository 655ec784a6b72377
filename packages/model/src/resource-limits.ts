// The API enforces these, and the command line stops reading a file as soon as it sees that one is passed.
import type { JsonLimits } from "./json-size.ts";

export const DOCUMENT_LIMITS: JsonLimits & { bytes: number } = { bytes: 64 * 1024, depth: 32, values: 1000 };
export const DOCUMENT_TOO_LARGE = `is larger than ${DOCUMENT_LIMITS.bytes / 1024} KiB`;
