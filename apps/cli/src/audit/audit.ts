import { listAuditEntries } from "@signalbox/client";
import type { AuditEntry } from "@signalbox/proto/api";
import { type Columns, note, printList } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";

const MAX_REQUEST_WIDTH = 100;

const COLUMNS: Columns<AuditEntry> = {
  TIME: ({ at }) => at?.toISOString().replace(/\.\d+/, ""),
  REQUESTER: ({ requester }) => requester,
  VIA: ({ via }) => via,
  ROLE: ({ role }) => role,
  METHOD: ({ method }) => method.split("/")[1],
  RESULT: ({ result }) => result || "unfinished",
  REQUEST: ({ requestJson: text }) => (text.length > MAX_REQUEST_WIDTH ? `${text.slice(0, MAX_REQUEST_WIDTH)}…` : text),
};

export async function audit({
  args,
  options,
  api,
}: Session<{ by?: string; since?: number; limit: number }>): Promise<void> {
  const { json, limit, by, since } = options;
  const query = {
    requester: by,
    contains: args[0],
    since: since === undefined ? undefined : new Date(Date.now() - since),
  };
  const found: AuditEntry[] = [];
  for await (const entry of listAuditEntries(await api(), query)) {
    if (limit > 0 && found.length === limit) {
      note(`These are the newest ${limit}; --limit 0 lists all.`);
      break;
    }
    found.push(entry);
  }
  printList(json, found, COLUMNS, "No such call is on record.");
}
