import { type DatabaseUrl, formatDatabaseUrl, readDatabaseUrl } from "@signalbox/store/url";
import { required } from "./load.ts";
import type { Settings } from "./schema.ts";

/** With a CA, the connection is TLS and the server's name is verified, whatever the address says. */
function secured({ url, hosts }: DatabaseUrl, { signalbox }: Settings): string {
  const { ca_file } = signalbox.database;
  if (ca_file) {
    url.searchParams.set("sslmode", "verify-full");
    url.searchParams.set("sslrootcert", ca_file);
  }
  return formatDatabaseUrl({ url, hosts });
}

/** What `direct` leaves out is as in `pooled`, so that one setting serves services with different logins. */
function completed(direct: DatabaseUrl, { url: pooled }: DatabaseUrl): DatabaseUrl {
  const { url } = direct;
  if (!url.username) Object.assign(url, { username: pooled.username, password: pooled.password });
  if (url.pathname.length <= 1) url.pathname = pooled.pathname;
  for (const [name, value] of pooled.searchParams)
    if (!url.searchParams.has(name) && name !== "host" && name !== "port") url.searchParams.set(name, value);
  return direct;
}

/** The address of PostgreSQL itself, past any pooler. */
export function databaseUrlOf(settings: Settings): string {
  const given = readDatabaseUrl(required(settings.database_url, "database_url"));
  const { direct_url } = settings.signalbox.database;
  return secured(direct_url ? completed(readDatabaseUrl(direct_url), given) : given, settings);
}

/** A site that names a direct address has a pooler at `database_url`. */
export function poolerUrlOf(settings: Settings): string | undefined {
  if (!settings.signalbox.database.direct_url) return undefined;
  return secured(readDatabaseUrl(required(settings.database_url, "database_url")), settings);
}
