import { status } from "@grpc/grpc-js";
import { codeOf } from "../answers.ts";

/**
 * One node that RMS cannot make sense of fails a whole call with INVALID_ARGUMENT, before anything has run.
 * So the call is made again for each half, until the fault is down to the nodes that have it.
 */
export async function bisecting<Item, Result>(
  items: Item[],
  call: (part: Item[]) => Promise<Result[]>,
  onError: (error: unknown) => Result,
): Promise<Result[]> {
  try {
    return await call(items);
  } catch (error) {
    if (codeOf(error) !== status.INVALID_ARGUMENT || items.length < 2) return items.map(() => onError(error));
    const middle = Math.ceil(items.length / 2);
    const first = await bisecting(items.slice(0, middle), call, onError);
    return [...first, ...(await bisecting(items.slice(middle), call, onError))];
  }
}
