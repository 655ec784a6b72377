import { required } from "./load.ts";
import type { Settings } from "./schema.ts";

/** With a CA, the connection is TLS and the server's name is verified, whatever the address says. */
export function databaseUrlOf({ database_url, signalbox }: Settings): string {
  const given = required(database_url, "database_url");
  const { ca_file } = signalbox.database;
  if (!ca_file) return given;
  const url = new URL(given);
  url.searchParams.set("sslmode", "verify-full");
  url.searchParams.set("sslrootcert", ca_file);
  return url.href;
}
