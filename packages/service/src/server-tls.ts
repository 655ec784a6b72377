// The certificates between a service and its two servers: its own files, and what each server presents.
import { type Server, type WatchedTls, watchServers, watchTls } from "@signalbox/certificates";
import type { Settings } from "./settings/index.ts";

/** A URL may name several hosts, with commas between. Its login must not get into a label. */
function serversIn(protocol: Server["protocol"], url: string): Server[] {
  const addresses = url
    .replace(/^\s*\w+:\/\//, "")
    .replace(/[/?].*/s, "")
    .replace(/^.*@/s, "");
  return addresses.split(",").flatMap((address) => (address ? { protocol, address: address.trim() } : []));
}

export function watchPostgresTls(name: "postgres" | "pooler", url: string, steps: AsyncDisposableStack): WatchedTls {
  const query = new URLSearchParams(url.replace(/^[^?]*/, ""));
  const [ca, cert, key] = ["sslrootcert", "sslcert", "sslkey"].map((file) => query.get(file) ?? undefined);
  const tls = steps.use(watchTls(name, { ca, cert, key }));
  const isSecure = (query.get("sslmode") ?? (ca || cert ? "require" : "disable")) !== "disable";
  if (isSecure) steps.use(watchServers(name, serversIn("postgres", url), tls));
  return tls;
}

export function watchNatsTls(nats: Settings["signalbox"]["nats"], steps: AsyncDisposableStack): WatchedTls {
  const { url = "", ca_file: ca, cert_file: cert, key_file: key } = nats;
  const tls = steps.use(watchTls("nats", { ca, cert, key }));
  const servers = url.split(",").flatMap((one) => serversIn("nats", one));
  if (ca || cert || /tls:\/\//i.test(url)) steps.use(watchServers("nats", servers, tls));
  return tls;
}
