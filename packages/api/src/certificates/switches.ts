// What switches have been seen to serve. A page costs a walk along the index of expiry, whatever the size of the site.
import type { PortKind } from "@signalbox/model";
import { ListedCertificate } from "@signalbox/proto/api";
import { anyOf, type Queryable } from "@signalbox/store";
import { explorations, identities, switchCertificates as served, switches } from "@signalbox/store/site";
import { and, eq, gte, lt, type SQL, sql } from "drizzle-orm";
import { type Entry, endOf, type Place, UNKNOWN } from "./order.ts";

export interface SwitchQuery {
  where: SQL | undefined;
  ports: PortKind[];
  before: Date | undefined;
  after: Place | undefined;
  limit: number;
}

const NOT_READ = "it has not been read yet";
const SWITCH = { name: switches.name, switchId: switches.id, rackId: sql<string>`coalesce(${switches.rackId}, '')` };

const problemAt = (port: SQL): SQL<string | null> => sql`case ${port}
  when 'bmc' then (select problem from ${explorations} as own where own.bmc_mac = switches.bmc_mac)
  else (select coalesce(nvos_doubt->>'message', nvos_problem) from ${identities} as own where own.bmc_mac = switches.bmc_mac) end`;

function knownAfter([end, group, id]: Place): SQL {
  if (group === "own") return gte(served.notAfter, new Date(end));
  const [mac, port = ""] = id.split(" ");
  return sql`(${served.notAfter}, ${served.bmcMac}, ${served.port}) > (${end}, ${mac}, ${port})`;
}

async function known(db: Queryable, { where, ports, before, after, limit }: SwitchQuery): Promise<Entry[]> {
  if (after?.[0] === UNKNOWN) return [];
  const rows = await db
    .select({ ...SWITCH, seen: served, problem: problemAt(sql`${served.port}`) })
    .from(served)
    .innerJoin(switches, eq(switches.bmcMac, served.bmcMac))
    .where(and(where, anyOf(served.port, ports), before && lt(served.notAfter, before), after && knownAfter(after)))
    .orderBy(served.notAfter, served.bmcMac, served.port)
    .limit(limit);
  return rows.map(({ seen: { bmcMac, port, observedAt, ...certificate }, problem, ...own }) => {
    const listed = ListedCertificate.create({ ...own, kind: port, certificate, observedAt, problem: problem ?? "" });
    return { listed, place: [endOf(listed), "switch", `${bmcMac} ${port}`] };
  });
}

async function unknown(db: Queryable, { where, ports, after, limit }: SwitchQuery): Promise<Entry[]> {
  const [id = "", afterPort = ""] = after?.[0] === UNKNOWN && after[1] === "switch" ? after[2].split(" ") : [];
  const port = sql<PortKind>`wanted.port`;
  const rows = await db
    .select({ ...SWITCH, kind: port, problem: problemAt(port) })
    .from(switches)
    .crossJoin(sql`unnest(${sql.param(ports)}::text[]) as wanted(port)`)
    .where(
      and(
        where,
        sql`${switches.id} >= ${id} and (${switches.id}, ${port}) > (${id}, ${afterPort})`,
        sql`not exists (select from ${served} as own where own.bmc_mac = ${switches.bmcMac} and own.port = ${port})`,
      ),
    )
    .orderBy(switches.id, port)
    .limit(limit);
  return rows.map((row) => ({
    listed: ListedCertificate.create({ ...row, problem: row.problem ?? NOT_READ }),
    place: [UNKNOWN, "switch", `${row.switchId} ${row.kind}`],
  }));
}

export async function switchEntries(db: Queryable, query: SwitchQuery): Promise<Entry[]> {
  if (query.ports.length === 0) return [];
  const found = await known(db, query);
  const limit = query.limit - found.length;
  return limit > 0 ? [...found, ...(await unknown(db, { ...query, limit }))] : found;
}
