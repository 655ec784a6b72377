import {
  CERTIFICATE_KINDS,
  LOADED_KINDS,
  type LoadedCertificate,
  MAX_LOADED_CERTIFICATES,
  type PortKind,
} from "@signalbox/model";
import type { CertificateServiceService, LoadedCertificate as LoadedMessage } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { readLoadedCertificates, saveLoadedCertificates } from "@signalbox/store";
import { clientCertificates } from "@signalbox/store/site";
import { callerOf } from "../access/guard.ts";
import type { Peers } from "../access/peers.ts";
import type { ApiContext } from "../context.ts";
import { readText } from "../fields.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { invalid } from "../refusals.ts";
import { matching } from "../storage/switches.ts";
import { checkLength, chosen, criteriaOf } from "../switches/selection.ts";
import { isAdmitted } from "./clients.ts";
import { byEndAndGroup, byPlace, type Entry, keyOf, placeIn } from "./order.ts";
import { ownEntries } from "./own.ts";
import { switchEntries } from "./switches.ts";

const PORTS: PortKind[] = ["nvos", "bmc"];
const MAX_TEXT_BYTES = 1024;

/** The times whose text sorts as they do. */
function readTime(field: string, time: Date | undefined): Date {
  if (time && time.getUTCFullYear() >= 1000 && time.getUTCFullYear() <= 9999) return time;
  throw invalid(field, "must be a time in the years 1000 to 9999");
}

function readLoaded(
  { kind: given, use, source, certificate, observedAt }: LoadedMessage,
  index: number,
): LoadedCertificate {
  const field = (name: string): string => `certificates[${index}].${name}`;
  const text = (name: string, value: string): string => readText(field(name), value, MAX_TEXT_BYTES);
  const kind = LOADED_KINDS.find((one) => one === given);
  if (!kind) throw invalid(field("kind"), `must be one of ${LOADED_KINDS.join(", ")}`);
  if (!certificate || !/^[\dA-F:]{95}$/.test(certificate.fingerprint))
    throw invalid(field("certificate.fingerprint"), "must be a SHA-256 fingerprint, as OpenSSL prints it");
  return {
    kind,
    use: text("use", use),
    source: text("source", source),
    observedAt: readTime(field("observed_at"), observedAt),
    certificate: {
      fingerprint: certificate.fingerprint,
      subject: text("certificate.subject", certificate.subject),
      issuer: text("certificate.issuer", certificate.issuer),
      keyId: text("certificate.key_id", certificate.keyId),
      notBefore: readTime(field("certificate.not_before"), certificate.notBefore),
      notAfter: readTime(field("certificate.not_after"), certificate.notAfter),
    },
  };
}

export function certificateHandlers(
  { db, settings }: ApiContext,
  peers: Peers,
): RpcHandlers<typeof CertificateServiceService> {
  const rules = settings.signalbox.access;

  async function readOwn(kinds: readonly string[]): Promise<Entry[]> {
    if (!LOADED_KINDS.some((kind) => kinds.includes(kind))) return [];
    const seen = kinds.includes("client") ? await db.select().from(clientCertificates) : [];
    const clients = seen.filter((one) => isAdmitted(one, peers, rules));
    return ownEntries(await readLoadedCertificates(db), clients, rules).filter(({ listed }) =>
      kinds.includes(listed.kind),
    );
  }

  return {
    async listCertificates(request) {
      const size = pageSize(request.pageSize);
      const after = placeIn(readPageToken(request.pageToken, (key) => placeIn(key) !== undefined) ?? "");
      const before = request.expiresBefore && readTime("expires_before", request.expiresBefore);
      const criteria = await criteriaOf(db, request.filter);
      const isNarrowed = Object.values(criteria).some((part) => (Array.isArray(part) ? part.length > 0 : part));
      const kinds = chosen("kinds", request.kinds, CERTIFICATE_KINDS) ?? (isNarrowed ? PORTS : CERTIFICATE_KINDS);
      // As for versions, a wiped switch is listed only when it is asked for by name or state.
      const exceptDecommissioned = !criteria.ids && !criteria.states && !criteria.phases;
      const ofSwitches = await switchEntries(db, {
        where: await matching(db, { ...criteria, exceptDecommissioned }),
        ports: PORTS.filter((port) => kinds.includes(port)),
        before,
        after,
        limit: size + 1,
      });
      const isDue = ({ listed: { certificate } }: Entry): boolean =>
        !before || (certificate?.notAfter !== undefined && certificate.notAfter < before);
      const own = (await readOwn(kinds)).filter((entry) => isDue(entry) && (!after || byPlace(entry.place, after) > 0));
      const entries = [...own, ...ofSwitches].sort((a, b) => byEndAndGroup(a.place, b.place));
      const { page, nextPageToken } = pageOf(entries, size, keyOf);
      return { certificates: page.map(({ listed }) => listed), nextPageToken };
    },

    async reportCertificates(request, call) {
      checkLength("certificates", request.certificates, MAX_LOADED_CERTIFICATES);
      const { name, via } = callerOf(call);
      await saveLoadedCertificates(db, {
        service: via ?? name,
        replica: readText("replica", request.replica, MAX_TEXT_BYTES),
        certificates: request.certificates.map(readLoaded),
      });
      return {};
    },
  };
}
