/** A mistake in an inventory file. Its message gives the place and the cause, and never holds a password. */
export class InventoryError extends Error {}

/** Runs `read`, and puts the place before the message of any problem that it finds. */
export function at<Result>(place: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof InventoryError ? new InventoryError(`${place}: ${error.message}`) : error;
  }
}

/** A cause names the field and never quotes its value: when columns slip, any value may be a password. */
export function refuse(cause: string): never {
  throw new InventoryError(cause);
}
