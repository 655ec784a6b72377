// Publishes each change of attention (X37). Many come from the clock alone, so the site is looked over again and again.
// That is done here, and not by a controller, so that it goes on while the controllers are down.
import { repeat, type ServiceContext } from "@signalbox/service";
import { ATTENTION_TURN, beat, findTroubled, inTransaction, publishAttention } from "@signalbox/store";
import { reportGauges } from "@signalbox/telemetry";
import { attentionGauges } from "./attention-gauges.ts";

/** A look is followed by a rest many times its length, so that a large site's costs a small share of a core. */
const REST = { leastMs: 1_000, mostMs: 5_000, perMsOfWork: 40 };

export function startPublishingAttention(context: ServiceContext): void {
  const { db, settings } = context;
  context.onStop(reportGauges(async () => attentionGauges(await findTroubled(db, settings))));
  let restMs = 0;
  repeat(context, "publish what needs attention", REST.leastMs, () =>
    inTransaction(db, async (tx) => {
      // Replicas take turns, so that more of them do not look more often.
      if (!(await beat(tx, ATTENTION_TURN, restMs))) return;
      const startedAt = performance.now();
      await publishAttention(tx, await findTroubled(tx, settings));
      restMs = Math.min(REST.mostMs, Math.max(REST.leastMs, (performance.now() - startedAt) * REST.perMsOfWork));
    }),
  );
}
