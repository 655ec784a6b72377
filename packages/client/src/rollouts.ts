import { setTimeout as sleep } from "node:timers/promises";
import type { Rollout, RolloutRack } from "@signalbox/proto/api";
import type { Client } from "./connect.ts";
import { isPassingOutage } from "./failure.ts";

const POLL_MS = 500;

export interface RolloutWaitOptions {
  /** No limit when absent. */
  timeoutMs?: number;
  /** Called with each rack whose state has changed. */
  onChange?: (rack: RolloutRack, rollout: Rollout) => void;
  /** Called when it begins to wait for something else, which `waitingFor` says. */
  onWait?: (rollout: Rollout) => void;
}

/** Waits until the rollout has ended or the time is up, and gives it as it then stands. */
export async function waitForRollout(
  client: Client,
  id: string,
  { timeoutMs = Infinity, onChange, onWait }: RolloutWaitOptions = {},
): Promise<Rollout> {
  const deadline = Date.now() + timeoutMs;
  let latest: Rollout | undefined;
  for (let answeredAt = Date.now(); ; ) {
    try {
      const rollout = (await client.rollouts.getRollout({ id })).rollout as Rollout;
      for (const [index, rack] of rollout.racks.entries()) {
        if (rack.state !== (latest?.racks[index]?.state ?? "waiting")) onChange?.(rack, rollout);
      }
      if (rollout.waitingFor && rollout.waitingFor.code !== latest?.waitingFor?.code) onWait?.(rollout);
      [latest, answeredAt] = [rollout, Date.now()];
    } catch (error) {
      if (!latest || !isPassingOutage(error, answeredAt)) throw error;
    }
    const left = deadline - Date.now();
    if (latest.state !== "running" || left <= 0) return latest;
    await sleep(Math.min(POLL_MS, left));
  }
}
