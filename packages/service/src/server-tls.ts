// The certificates between a service and its two servers: its own files, and what each server presents.
import { type Server, type TlsPaths, type WatchedTls, watchServers, watchTls } from "@signalbox/certificates";
import type { Settings } from "./settings/index.ts";

/** A URL may name several hosts, with commas between. Its login must not get into a label. */
function serversIn(protocol: Server["protocol"], url: string): Server[] {
  const addresses = url
    .replace(/^\s*\w+:\/\//, "")
    .replace(/[/?].*/s, "")
    .replace(/^.*@/s, "");
  return addresses.split(",").flatMap((address) => (address ? { protocol, address: address.trim() } : []));
}

const queryOf = (url: string): URLSearchParams => new URLSearchParams(url.replace(/^[^?]*/, ""));

export function postgresTlsFiles(url: string): TlsPaths {
  const [ca, cert, key] = ["sslrootcert", "sslcert", "sslkey"].map((file) => queryOf(url).get(file) ?? undefined);
  return { ca, cert, key };
}

/** Those that are reached over TLS. */
export function postgresServers(url: string): Server[] {
  const { ca, cert } = postgresTlsFiles(url);
  const isSecure = (queryOf(url).get("sslmode") ?? (ca || cert ? "require" : "disable")) !== "disable";
  return isSecure ? serversIn("postgres", url) : [];
}

/** Those that are reached over TLS. */
export function natsServers({ url = "", ca_file, cert_file }: Settings["signalbox"]["nats"]): Server[] {
  const isSecure = ca_file || cert_file || /tls:\/\//i.test(url);
  return isSecure ? url.split(",").flatMap((one) => serversIn("nats", one)) : [];
}

export function watchPostgresTls(name: "postgres" | "pooler", url: string, steps: AsyncDisposableStack): WatchedTls {
  const tls = steps.use(watchTls(name, postgresTlsFiles(url)));
  steps.use(watchServers(name, postgresServers(url), tls));
  return tls;
}

export function watchNatsTls(nats: Settings["signalbox"]["nats"], steps: AsyncDisposableStack): WatchedTls {
  const tls = steps.use(watchTls("nats", { ca: nats.ca_file, cert: nats.cert_file, key: nats.key_file }));
  steps.use(watchServers("nats", natsServers(nats), tls));
  return tls;
}
