import { isDeepStrictEqual } from "node:util";
import { listCertificates } from "@signalbox/client";
import { type ListedCertificate, SwitchFilter } from "@signalbox/proto/api";
import { CliError, EXIT_FAILED, EXIT_UNFINISHED } from "../kit/errors.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { type Columns, note, printList } from "../kit/output.ts";
import { filterOf, NO_MATCH } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { age, duration, someOf } from "../kit/text.ts";
import { isUnseen, withIssued } from "./unseen.ts";

interface Options extends SelectionOptions {
  kind?: string[];
  expiresWithin?: number;
  secrets?: string;
  limit: number;
}

function timeLeft(end: Date | undefined): string | undefined {
  return end && (end.getTime() < Date.now() ? "expired" : duration(end.getTime() - Date.now()));
}

/** Such as `7 services: nats, postgres`. `--json` has each process and its file. */
function usersOf({ users }: ListedCertificate): string {
  if (users.length === 0) return "";
  const services = [...new Set(users.map(({ service }) => service))];
  const uses = [...new Set(users.map(({ use }) => use))].sort().join(", ");
  return `${services.length > 2 ? `${services.length} services` : services.join(" and ")}: ${uses}`;
}

const COLUMNS: Columns<ListedCertificate> = {
  EXPIRES: ({ certificate }) => certificate?.notAfter?.toISOString().replace(/\.\d+/, "") ?? "unknown",
  LEFT: ({ certificate }) => timeLeft(certificate?.notAfter),
  KIND: ({ kind }) => kind,
  NAME: ({ name, switchId }) => name || switchId,
  ISSUER: ({ certificate }) => certificate?.issuer,
  KEY: ({ kind, certificate }) => (kind === "client" ? certificate?.keyId : undefined),
  SEEN: ({ observedAt }) => age(observedAt),
  NOTE: (listed) => listed.problem || usersOf(listed),
};

const endOf = ({ certificate }: ListedCertificate): number => certificate?.notAfter?.getTime() ?? Number.MAX_VALUE;

export async function list({ args, options, api }: Session<Options>): Promise<void> {
  const { json, limit, kind: kinds, expiresWithin, secrets } = options;
  const client = await api();
  const filter = filterOf({ args, options });
  const expiresBefore = expiresWithin === undefined ? undefined : new Date(Date.now() + expiresWithin);
  const hasClients = kinds?.includes("client") ?? isDeepStrictEqual(filter, SwitchFilter.create());
  const clients = hasClients ? await Array.fromAsync(listCertificates(client, { kinds: ["client"] })) : [];
  const unseen = secrets ? await withIssued(clients.filter(isUnseen), secrets) : clients.filter(isUnseen);
  const found = unseen.filter((listed) => !expiresBefore || endOf(listed) < expiresBefore.getTime());
  const enough = limit > 0 ? found.length + limit + 1 : Number.POSITIVE_INFINITY;
  for await (const listed of listCertificates(client, { filter, kinds, expiresBefore })) {
    if (!isUnseen(listed) && found.push(listed) === enough) break;
  }
  found.sort((a, b) => endOf(a) - endOf(b));
  const isCut = limit > 0 && found.splice(limit).length > 0;
  // A misspelt rack must not pass for one whose certificates are all well.
  if (found.length === 0 && (options.rack || options.selector)) {
    const { switches } = await client.switches.listSwitches({ filter, pageSize: 1, pageToken: "" });
    if (switches.length === 0) throw new CliError(NO_MATCH);
  }
  printList(json, found, COLUMNS, expiresBefore ? "No certificate expires by then." : "No such certificate is in use.");
  if (isCut) note(`These are the first ${limit}; --limit 0 lists all.`);
  const unknown = unseen.filter(isUnseen).map(({ name }) => name);
  if (unknown.length > 0)
    note(
      `No expiry is known for ${someOf(unknown)}.${secrets ? "" : " --secrets DIR finds those that `init` issued."}`,
    );
  if (expiresBefore && found.length > 0) process.exitCode = found[0]?.certificate ? EXIT_FAILED : EXIT_UNFINISHED;
}
