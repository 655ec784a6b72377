// NVOS locks an account after a few refusals, and a call that is retried would ask again within seconds. So a login that
// an address has just refused is not sent there again. A corrected one is sent at once, since the backend gets it too.
import { hash } from "node:crypto";
import type { Login } from "@signalbox/proto/internal";
import { SwitchFault } from "./fault.ts";

const REMEMBERED_MS = 60_000;

export interface Refusals {
  /** Gives a fault of the switch's in place of throwing it. */
  unlessRefused<Result>(
    attempt: [address: string | null, login: Login | undefined],
    ask: () => Promise<Result>,
  ): Promise<Result | SwitchFault>;
}

export function createRefusals(rememberedMs = REMEMBERED_MS): Refusals {
  const refused = new Map<string, SwitchFault>();
  return {
    async unlessRefused([address, login], ask) {
      const key = hash("sha256", JSON.stringify([address, login?.username, login?.password]));
      try {
        return refused.get(key) ?? (await ask());
      } catch (error) {
        if (!(error instanceof SwitchFault)) throw error;
        if (error.reason === "LoginRefused") {
          refused.set(key, error);
          setTimeout(() => refused.delete(key), rememberedMs).unref();
        }
        return error;
      }
    },
  };
}
