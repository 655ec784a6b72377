/** A failure that the user can put right. Its message is complete, and never holds a password. */
export class CliError extends Error {}

export const EXIT_FAILED = 1;
/** The command stopped waiting before the result was known. */
export const EXIT_UNFINISHED = 2;

/** The parser quotes what it could not place, and that may be a password that was typed as an argument. */
export function withoutArgumentValues(usageError: string): string {
  return usageError
    .replace(/(unknown option '(?:--[^=']*|-[^-]))[\s\S]*'(?=\n)/, "$1'")
    .replace(/(too many arguments.* but got \d+):[\s\S]*/, "$1.\n");
}
