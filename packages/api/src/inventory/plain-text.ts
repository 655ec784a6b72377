// Version 0.1.0 stored control characters. So only text that a record does not have yet is judged, and such a record can
// still be corrected field by field, or imported again unchanged.
import type { Metadata } from "@signalbox/model";
import { RpcError } from "@signalbox/proto/grpc";
import { readPlain, readProse } from "../fields.ts";
import type { Logins } from "./declarations.ts";
import { withOrigin } from "./entries.ts";

interface Texts extends Metadata, Logins {
  rackId: string | null;
  serialNumber?: string;
}

export function requirePlainText(entry: Texts & { origin?: string }, stored: Texts | undefined): void {
  const check = (field: string, text: string | null | undefined, before: string | null | undefined): void => {
    if (text && text !== before) readPlain(field, text);
  };
  try {
    check("rack_id", entry.rackId, stored?.rackId);
    check("switch_serial_number", entry.serialNumber, stored?.serialNumber);
    check("bmc_username", entry.bmcLogin?.username, stored?.bmcLogin?.username);
    check("nvos_username", entry.nvosLogin?.username, stored?.nvosLogin?.username);
    check("metadata.name", entry.name, stored?.name);
    if (entry.description !== stored?.description) readProse("metadata.description", entry.description);
    for (const [key, value] of Object.entries(entry.labels))
      if (stored?.labels[key] !== value) readPlain("metadata.labels", `${key}=${value}`);
  } catch (error) {
    throw error instanceof RpcError ? withOrigin(entry, error) : error;
  }
}
