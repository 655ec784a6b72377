import { CliError } from "../kit/errors.ts";

/** Runs `read`, and puts the place before the message of any problem that it finds. */
export function at<Result>(place: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof CliError ? new CliError(`${place}: ${error.message}`) : error;
  }
}

/** A cause names the field and never quotes its value: when columns slip, any value may be a password. */
export function refuse(cause: string): never {
  throw new CliError(cause);
}
