// Who needs a person (X37): how many for each cause, and which. The alerts about devices fire from these alone.
import { mostUrgentFirst, type Troubled } from "@signalbox/model";
import { type Gauge, gauge, type Sample } from "@signalbox/telemetry";
import type { Population } from "./state-gauges.ts";

/** How many switches, and how many racks, get a series of their own. */
const MOST_NAMED = 500;

export function attentionGauges(
  { kind, plural, attentions }: Pick<Population<unknown>, "kind" | "plural" | "attentions">,
  troubled: Troubled[],
): Gauge[] {
  const byReason = (counted: Troubled[]): Sample[] => {
    const groups = Map.groupBy(counted, ({ attention }): string => attention.cause);
    return attentions.map((reason) => [groups.get(reason)?.length ?? 0, { reason }]);
  };
  // Those that page nobody must not take the place of one that does.
  const { paging = [], quiet = [] } = Object.groupBy(mostUrgentFirst(troubled), ({ attention }) =>
    attention.isSuppressed ? "quiet" : "paging",
  );
  const named = [...paging, ...quiet].slice(0, MOST_NAMED).map(({ id, name, rackId, attention }): Sample => {
    const own = kind === "switch" ? { switch: name, switch_id: id } : undefined;
    const { cause: reason, code, isSuppressed, since } = attention;
    return [since.getTime() / 1000, { ...own, rack: rackId ?? "", reason, code, suppressed: String(isSuppressed) }];
  });
  return [
    gauge(`signalbox_${plural}_in_trouble`, "In need of a person", byReason(troubled)),
    gauge(`signalbox_${kind}_attention_since_seconds`, `Since when the ${kind} has needed a person`, named),
    gauge(
      `signalbox_${plural}_in_trouble_unnamed`,
      "In need of a person, not suppressed, and too many to have a series each",
      byReason(paging.slice(MOST_NAMED)),
    ),
  ];
}
