import type { Jobs } from "../jobs/jobs.ts";
import { whyUnconfirmed } from "./confirmer.ts";

/** Its caller waits for the answer. A switch whose turn comes later than this is read only before its reset. */
const QUEUE_MS = 20_000;
const READING_MS = 15_000;

/** Reads switches afresh for a request that has yet to be accepted. By id, gives why a BMC did not confirm its tray. */
export async function identify({ nodes, confirm }: Jobs, switchIds: string[]): Promise<Map<string, string>> {
  const check = {
    purpose: "request",
    readsNvos: true,
    limitMs: READING_MS,
    until: AbortSignal.timeout(QUEUE_MS),
  } as const;
  const reasons = new Map<string, string>();
  await Promise.all(
    switchIds.map(async (id) => {
      const target = await nodes.managed(id, []);
      const read = typeof target === "string" ? undefined : await confirm(target.bmcMac, target.nvos?.login, check);
      const why = read && whyUnconfirmed(read);
      if (why) reasons.set(id, why);
    }),
  );
  return reasons;
}
