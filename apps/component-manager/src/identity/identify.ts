import type { Jobs } from "../jobs/jobs.ts";
import { whyUnconfirmed } from "./confirmer.ts";

/** Its caller waits for the answer. */
const CHECK = { readsNvos: true, limitMs: 15_000 };

/** Reads switches afresh for a request that has yet to be accepted. By id, gives why a BMC did not confirm its tray. */
export async function identify({ nodes, confirm }: Jobs, switchIds: string[]): Promise<Map<string, string>> {
  const reasons = await Promise.all(
    switchIds.map(async (id): Promise<[string, string | undefined]> => {
      const target = await nodes.managed(id, []);
      return [
        id,
        typeof target === "string" ? target : whyUnconfirmed(await confirm(target.bmcMac, target.nvos?.login, CHECK)),
      ];
    }),
  );
  return new Map(reasons.filter((entry): entry is [string, string] => entry[1] !== undefined));
}
