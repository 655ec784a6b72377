import { listAuditEntries } from "@signalbox/client";
import type { AuditEntry } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { type Columns, note, printList } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";

const MAX_REQUEST_WIDTH = 100;
const DIGEST_WIDTH = 12;

/** How the entry's operations stand, such as `succeeded` or `8-succeeded,1-failed`. It is one word, for awk. */
function outcome({ operations }: AuditEntry): string {
  const byState = Map.groupBy(operations, ({ state }) => state.replace("OPERATION_STATE_", "").toLowerCase());
  return [...byState].map(([state, { length }]) => (operations.length > 1 ? `${length}-${state}` : state)).join(",");
}

/** A manifest is shown by its name and the start of its digest, which leaves room for the rest. */
function requestText({ requestJson }: AuditEntry): string {
  const { manifests = [], ...request } = JSON.parse(requestJson) as { manifests?: { name?: string; digest: string }[] };
  const text = JSON.stringify(request);
  const named = manifests.map(({ name = "", digest }) => `manifest ${name}@${digest.slice(0, DIGEST_WIDTH)}`);
  return [...named, text.length > MAX_REQUEST_WIDTH ? `${text.slice(0, MAX_REQUEST_WIDTH)}…` : text].join(" ");
}

const COLUMNS = {
  TIME: ({ at }) => at?.toISOString().replace(/\.\d+/, ""),
  REQUESTER: ({ requester }) => requester,
  VIA: ({ via }) => via,
  ROLE: ({ role }) => role,
  METHOD: ({ method }) => method.split("/")[1],
  RESULT: ({ result }) => result || "unfinished",
  REQUEST: requestText,
} satisfies Columns<AuditEntry>;

export async function audit({
  args,
  options,
  api,
}: Session<{ switch?: string; rack?: string; by?: string; since?: number; limit: number }>): Promise<void> {
  const { json, limit, by, since } = options;
  if (options.switch && options.rack) throw new CliError("give either --switch or --rack");
  const query = {
    switch: options.switch,
    rackId: options.rack,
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
  const { REQUEST, ...first } = COLUMNS;
  const columns: Columns<AuditEntry> =
    options.switch || options.rack ? { ...first, OUTCOME: outcome, REQUEST } : COLUMNS;
  printList(json, found, columns, "No such call is on record.");
}
