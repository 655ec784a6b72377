// A database's URL may list several hosts, as libpq's does. `URL` cannot hold that, so the list is kept beside it.

export interface DatabaseUrl {
  /** Everything but the hosts. It has the first of them. */
  url: URL;
  /** Each is `host` or `host:port`. */
  hosts: string[];
}

const PARTS = /^([^/]*\/\/(?:[^/?#]*@)?)([^/?#]*)(.*)$/s;

/**
 * The driver takes a login with a bare `%` as written, apart from escapes of two digits. It would then do the same with
 * the escapes that `URL` adds.
 */
function withPercentEscaped(login: string): string {
  return /%(?![\da-f]{2})/i.test(login) ? login.replace(/%(?!\d\d)/g, "%25") : login;
}

/** Undefined if it is not valid. */
export function parseDatabaseUrl(text: string): DatabaseUrl | undefined {
  const [, start = "", list = "", after = ""] = PARTS.exec(text) ?? [];
  const before = withPercentEscaped(start);
  const hosts = list.split(",");
  const isValid = hosts.every((host) => (host !== "" || list === "") && URL.canParse(before + host + after));
  return isValid ? { url: new URL(before + hosts[0] + after), hosts } : undefined;
}

/** The text is kept out of the error, since it can hold a password. */
export function readDatabaseUrl(text: string): DatabaseUrl {
  const parsed = parseDatabaseUrl(text);
  if (!parsed) throw new Error("the database's URL is not valid");
  return parsed;
}

export function formatDatabaseUrl({ url, hosts }: DatabaseUrl): string {
  return url.href.replace(PARTS, (_all, before: string, _first, after: string) => before + hosts.join(",") + after);
}
