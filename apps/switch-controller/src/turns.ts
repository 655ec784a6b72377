// Hands out the turns to rotate. Whoever ends a turn grants the next, and the sweeps cover a crash in between (X47).
import { createBatcher } from "@signalbox/batch";
import { PASSWORD_FAMILIES } from "@signalbox/model";
import { repeat, type ServiceContext } from "@signalbox/service";
import { grantTurns, queueLagging } from "@signalbox/store";
import type { Policy } from "./decision.ts";

const GRANT_SWEEP_MS = 5_000;
const LAGGING_SWEEP_MS = 120_000;

/** Calls that overlap share one transaction. It never rejects, since the commit before it has been made. */
export function turnGranter({ db, log, settings }: ServiceContext): () => Promise<void> {
  const grant = createBatcher<null, null>({
    maxSize: Number.MAX_SAFE_INTEGER,
    concurrency: 1,
    run: (calls) => grantTurns(db, settings.signalbox.rotation).then(() => calls),
  });
  return async () => {
    await grant(null).catch((error: unknown) => log.warn({ err: error }, "turns to rotate are left to the next sweep"));
  };
}

export function startTurnSweeps(context: ServiceContext, { rotation }: Policy): void {
  const { db, settings } = context;
  const enabled = PASSWORD_FAMILIES.filter((family) => rotation.isEnabled[family]);
  repeat(context, "queue the switches whose passwords lag", LAGGING_SWEEP_MS, () => queueLagging(db, enabled));
  repeat(context, "grant turns to rotate", GRANT_SWEEP_MS, async () => {
    await grantTurns(db, settings.signalbox.rotation);
  });
}
