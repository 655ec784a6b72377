import { isDeepStrictEqual } from "node:util";
import { every } from "@signalbox/certificates";
import type { Supervisor } from "./supervisor.ts";

const POLL_MS = 1_000;

/** site.json has the subscriber's CA and password as text, and both can be replaced while the site runs. */
export function followSubscriber<Login>(
  supervisor: Supervisor,
  read: () => Login,
  first: Login | undefined,
  onChange: (login: Login) => Promise<void>,
): void {
  const stopped = new AbortController();
  supervisor.onStop(async () => stopped.abort());
  let last = first;
  async function look(): Promise<void> {
    const login = read();
    if (isDeepStrictEqual(login, last)) return;
    last = login;
    await onChange(login);
  }
  // While a file cannot be read, the last login stays.
  void every(POLL_MS, stopped.signal, () => look().catch(() => {}));
}
