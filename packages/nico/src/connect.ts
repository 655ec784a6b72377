// The URL is a secret. The driver's messages quote its host, its user and its files, and in a URL that is badly escaped
// any of those may be a piece of the password. So a failure is explained from its code alone.
import pg from "pg";

/** Its message is complete, and holds no part of the URL. */
export class NicoError extends Error {}

const CONNECT_MS = 10_000;
const QUERY_MS = 5 * 60_000;

const UNTRUSTED = "its certificate is not trusted; name its CA with sslrootcert in the URL";
const CAUSES: Record<string, string> = {
  ECONNREFUSED: "nothing listens at the URL's host and port",
  ECONNRESET: "the server closed the connection",
  ENOTFOUND: "the URL's host name is not known",
  EAI_AGAIN: "the URL's host name could not be looked up",
  ENOENT: "a file that the URL names does not exist",
  EACCES: "a file that the URL names may not be read",
  ERR_TLS_CERT_ALTNAME_INVALID: "its certificate does not name the URL's host",
  CERT_HAS_EXPIRED: "its certificate has expired",
  DEPTH_ZERO_SELF_SIGNED_CERT: UNTRUSTED,
  SELF_SIGNED_CERT_IN_CHAIN: UNTRUSTED,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNTRUSTED,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNTRUSTED,
  "28P01": "it refused the user or the password",
  "28000": "it does not admit this user from here, or not with this sslmode",
  "3D000": "it has no database of the URL's name",
  "42501": "the user may not connect to this database",
  "53300": "it has no connection left",
  "57P03": "it is starting or stopping",
};

/** The driver gives these failures no code. */
const UNCODED: [RegExp, string][] = [
  [/^timeout expired/, `it did not answer in ${CONNECT_MS / 1000} s`],
  [/does not support SSL/, "it does not offer TLS, which the URL's sslmode asks for"],
  [/^SASL: .*password/, "it wants a password, and the URL has none"],
  [/sslmode=verify-ca requires/, "sslmode=verify-ca needs sslrootcert"],
];

function connectionError({ code, message }: NodeJS.ErrnoException): NicoError {
  const cause = CAUSES[code ?? ""] ?? UNCODED.find(([words]) => words.test(message))?.[1] ?? code;
  return new NicoError(`cannot connect to NICo's database: ${cause ?? "it does not answer as PostgreSQL does"}`);
}

/** `sslmode` then means what it does to psql and to NICo. */
function withLibpqModes(text: string): string {
  const url = URL.parse(text.trim());
  if (!url || !/^postgres(ql)?:$/.test(url.protocol) || url.hash)
    throw new NicoError(
      "NICo's URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE; percent-encode any / ? or # in the password",
    );
  url.searchParams.set("uselibpqcompat", "true");
  return url.href;
}

export async function connectToNico(url: string): Promise<pg.Client> {
  const connectionString = withLibpqModes(url);
  let client: pg.Client | undefined;
  try {
    client = new pg.Client({
      connectionString,
      application_name: "signalbox import",
      connectionTimeoutMillis: CONNECT_MS,
      query_timeout: QUERY_MS,
    });
    // A lost connection also fails the next query; unheard, the event would end the process.
    await client.on("error", () => {}).connect();
    return client;
  } catch (error) {
    client?.connection.stream.destroy();
    throw connectionError(error as Error);
  }
}

/** What the server says of a query names its tables and columns, and nothing of the URL. */
export function queryError(error: unknown): NicoError {
  if (!(error instanceof pg.DatabaseError)) return new NicoError("the connection to NICo's database was lost");
  const advice = error.code === "42501" ? "; grant the role SELECT on it" : "";
  return new NicoError(`cannot read NICo's database: ${error.message}${advice}`);
}
