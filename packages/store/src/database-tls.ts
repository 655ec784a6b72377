import pg from "pg";

/** Contents, not paths. They are read for each new connection, so they may be getters. */
export interface DatabaseTls {
  readonly ca?: Buffer;
  readonly cert?: Buffer;
  readonly key?: Buffer;
}

/**
 * Puts `tls` in the place of the files that `url` names. The driver would read those for each connection, whatever state
 * they are in, and it lets anything about TLS in a URL override its options.
 */
export function connectionConfig(url: string, tls?: DatabaseTls): pg.ClientConfig {
  if (!tls?.ca && !tls?.cert) return { connectionString: url };
  const mode: unknown = new pg.Client({ connectionString: url }).ssl;
  const bare = new URL(url);
  const sslnegotiation = bare.searchParams.get("sslnegotiation") === "direct" ? "direct" : undefined;
  for (const name of ["ssl", "sslmode", "sslnegotiation", "sslrootcert", "sslcert", "sslkey"])
    bare.searchParams.delete(name);
  return {
    connectionString: bare.href,
    ...(sslnegotiation && { sslnegotiation }),
    ssl: mode ? Object.defineProperties({ ...mode }, Object.getOwnPropertyDescriptors(tls)) : false,
  };
}
