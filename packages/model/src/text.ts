const MAX_FOREIGN_TEXT = 2000;

/** A secret may be quoted as it was sent: in an address, or in JSON. */
function spellings(secret: string): string[] {
  return [...new Set([encodeURIComponent(secret.toWellFormed()), JSON.stringify(secret).slice(1, -1), secret])];
}

/** Makes a device's or a backend's words fit to store: bounded, free of the given secrets, and valid in PostgreSQL. */
export function foreignText(text: string, secrets: readonly string[] = []): string {
  let clean = text;
  for (const secret of secrets.flatMap(spellings)) if (secret) clean = clean.replaceAll(secret, "[redacted]");
  const short = clean.length > MAX_FOREIGN_TEXT ? `${clean.slice(0, MAX_FOREIGN_TEXT)}…` : clean;
  return short.replace(/\p{Cc}+/gu, " ").toWellFormed();
}

/** The message of whatever was thrown. Wrappers are passed over, since drizzle's repeats a query's parameters. */
export function errorMessage(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.cause instanceof Error) return errorMessage(error.cause);
  return error instanceof AggregateError && !error.message ? errorMessage(error.errors[0]) : error.message;
}

/** Free text as one word of a command that a person will paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w./][\w.:@/-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
