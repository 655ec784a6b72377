import { isDeepStrictEqual } from "node:util";
import { every } from "@signalbox/certificates";
import { errorMessage } from "@signalbox/model";
import type { Supervisor } from "./supervisor.ts";

const POLL_MS = 1_000;

/** Passes on each change of something in the site's secrets. While it cannot be read or passed on, the last one stays. */
export function follow<Value>(
  supervisor: Supervisor,
  what: string,
  read: () => Value | Promise<Value>,
  first: Value | undefined,
  onChange: (value: Value) => Promise<void>,
): void {
  const stopped = new AbortController();
  supervisor.onStop(async () => stopped.abort());
  let last = first;
  let told: string | undefined;
  async function look(): Promise<void> {
    const value = await read();
    if (!isDeepStrictEqual(value, last)) await onChange(value);
    [last, told] = [value, undefined];
  }
  function complain(error: unknown): void {
    if (errorMessage(error) !== told) supervisor.log.warn(`cannot follow ${what}: ${errorMessage(error)}`);
    told = errorMessage(error);
  }
  void every(POLL_MS, stopped.signal, () => look().catch(complain));
}
