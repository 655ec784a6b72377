// Writes down the certificates that processes and switches have been seen to use.
import { type CertificateFacts, type LoadedCertificate, type PortKind, REPORT_CERTIFICATES_MS } from "@signalbox/model";
import { and, eq, gt, lte, or, sql } from "drizzle-orm";
import { anyOf, fromNow } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { loadedCertificates, switchCertificates } from "./schema/certificates.ts";
import { identities } from "./schema/identities.ts";
import { expectedSwitches } from "./schema/site.ts";

const LAPSE_MS = 3 * REPORT_CERTIFICATES_MS;
/** A BMC is probed far more often than anybody needs the time of its certificate. */
const REWRITE_BMC_MS = 5 * 60_000;

export interface ProcessCertificates {
  service: string;
  replica: string;
  certificates: LoadedCertificate[];
}

/** An empty list takes the process away, and with it those that have vanished without a word. */
export async function saveLoadedCertificates(db: Queryable, report: ProcessCertificates): Promise<void> {
  const { service, replica, reportedAt } = loadedCertificates;
  const isOwn = and(eq(service, report.service), eq(replica, report.replica));
  const hasLapsed = and(eq(service, report.service), lte(reportedAt, fromNow(-LAPSE_MS)));
  const { certificates } = report;
  await db.delete(loadedCertificates).where(certificates.length > 0 ? hasLapsed : or(isOwn, hasLapsed));
  if (certificates.length === 0) return;
  const set = { certificates, reportedAt: sql`now()` };
  await db
    .insert(loadedCertificates)
    .values({ ...report, ...set })
    .onConflictDoUpdate({ target: [service, replica], set });
}

export async function readLoadedCertificates(db: Queryable): Promise<ProcessCertificates[]> {
  const { service, replica, reportedAt } = loadedCertificates;
  const rows = await db
    .select()
    .from(loadedCertificates)
    .where(gt(reportedAt, fromNow(-LAPSE_MS)))
    .orderBy(service, replica);
  const withDates = ({ certificate, observedAt, ...rest }: LoadedCertificate): LoadedCertificate => ({
    ...rest,
    certificate: {
      ...certificate,
      notBefore: new Date(certificate.notBefore),
      notAfter: new Date(certificate.notAfter),
    },
    observedAt: new Date(observedAt),
  });
  return rows.map((row) => ({ ...row, certificates: row.certificates.map(withDates) }));
}

/** By BMC MAC. Null says that something else answers at the switch's address, so that its own is unknown. */
export async function saveServedCertificates(
  db: Queryable,
  port: PortKind,
  served: Map<string, CertificateFacts | null>,
): Promise<void> {
  const lost = [...served.keys()].filter((mac) => served.get(mac) === null);
  if (lost.length > 0)
    await db
      .delete(switchCertificates)
      .where(and(eq(switchCertificates.port, port), anyOf(switchCertificates.bmcMac, lost)));
  const given = [...served].flatMap(([mac, facts]) => (facts ? { mac, ...facts } : []));
  if (given.length === 0) return;
  // Replicas lock the rows in the same order.
  await db.execute(sql`
    insert into ${switchCertificates} (bmc_mac, port, fingerprint, subject, issuer, not_before, not_after, observed_at)
    select mac, ${port}, fingerprint, subject, issuer, "notBefore", "notAfter", now()
    from json_to_recordset(${JSON.stringify(given)})
      as given(mac text, fingerprint text, subject text, issuer text, "notBefore" timestamptz, "notAfter" timestamptz)
    where case when exists (
        select from ${switchCertificates} as own where own.bmc_mac = mac and own.port = ${port}
          and own.fingerprint = given.fingerprint and own.observed_at > ${fromNow(port === "bmc" ? -REWRITE_BMC_MS : 0)} offset 0)
      then false else exists (select from ${expectedSwitches} where bmc_mac = mac for key share skip locked) end
    order by mac
    on conflict (bmc_mac, port) do update set fingerprint = excluded.fingerprint, subject = excluded.subject,
      issuer = excluded.issuer, not_before = excluded.not_before, not_after = excluded.not_after, observed_at = excluded.observed_at`);
}

/** For switches that have been given a certificate: NVOS is read as soon as they are at rest, if one is on record. */
export async function rereadCertificates(tx: Queryable, bmcMacs: string[]): Promise<void> {
  if (bmcMacs.length === 0) return;
  await tx.execute(sql`
    update ${identities} set due_at = now() where bmc_mac = any(array(
      select bmc_mac from ${identities} as own join ${switchCertificates} using (bmc_mac)
      where ${anyOf(sql`bmc_mac`, bmcMacs)} and port = 'nvos' and not is_login_refused
      for no key update of own skip locked))`);
}
