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
