import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import type { Calls } from "../../src/calls.ts";
import { ask } from "./http.ts";
import { isVisible } from "./live.ts";

const POLL_MS = 2000;

/** A message of the API, after its journey as JSON. */
export type Json<Value> = Value extends Date
  ? string
  : Value extends object
    ? { [Key in keyof Value]: Json<Value[Key]> }
    : Value;

export type RequestOf<Name extends keyof Calls> = Parameters<Calls[Name]>[1];
type Answer<Name extends keyof Calls> = Json<Awaited<ReturnType<Calls[Name]>>>;

export function call<Name extends keyof Calls>(name: Name, request: RequestOf<Name>): Promise<Answer<Name>> {
  return ask(`call/${name}`, request);
}

/** Counts the actions taken from this page. Each has every view read again. */
export const actionsTaken = signal(0);

export interface Polled<Data> {
  data?: Data;
  /** Of the last reading. Older data stays beside it. */
  error?: string;
}

/** Reads now, every two seconds, and whenever `trigger` changes. Without a request it reads nothing. */
export function usePoll<Name extends keyof Calls>(
  name: Name,
  request: RequestOf<Name> | undefined,
  trigger?: unknown,
): Polled<Answer<Name>> {
  const key = JSON.stringify(request);
  const [polled, setPolled] = useState<Polled<Answer<Name>> & { key?: string }>({});
  useEffect(() => {
    if (!request || !isVisible.value) return;
    let isOver = false;
    let timer: ReturnType<typeof setTimeout>;
    const read = async (): Promise<void> => {
      const result = await call(name, request).then(
        (data) => ({ data, error: undefined }),
        ({ message }: Error) => ({ error: message }),
      );
      // An answer that a trigger has overtaken is still better than none.
      setPolled((old) => (isOver && old.key !== undefined ? old : { ...(old.key === key && old), ...result, key }));
      if (!isOver) timer = setTimeout(read, POLL_MS);
    };
    void read();
    return () => {
      isOver = true;
      clearTimeout(timer);
    };
  }, [name, key, trigger, actionsTaken.value, isVisible.value]);
  return polled.key === key ? polled : {};
}
