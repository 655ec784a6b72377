// Which switches and racks need a person (X37). The alerts about devices fire from these series alone. They come from
// here and not from the controllers, so that a leak still pages while those are down.
import { mostUrgentFirst, RACK_ATTENTION, SWITCH_ATTENTION, type Troubled } from "@signalbox/model";
import { type Gauge, gauge, type Sample } from "@signalbox/telemetry";

/** How many switches, and how many racks, get a series of their own. */
const MOST_NAMED = 500;

const KINDS = [
  { kind: "switch", plural: "switches", causes: SWITCH_ATTENTION },
  { kind: "rack", plural: "racks", causes: RACK_ATTENTION },
] as const;

function sampleOf({ kind, id, name, rackId, attention }: Troubled): Sample {
  const own = kind === "switch" ? { switch: name, switch_id: id } : undefined;
  const { cause: reason, code, isSuppressed, since } = attention;
  return [since.getTime() / 1000, { ...own, rack: rackId ?? "", reason, code, suppressed: String(isSuppressed) }];
}

export function attentionGauges(troubled: Troubled[]): Gauge[] {
  return KINDS.flatMap(({ kind, plural, causes }) => {
    // Those that page nobody must not take the place of one that does.
    const { paging = [], quiet = [] } = Object.groupBy(
      mostUrgentFirst(troubled.filter((one) => one.kind === kind)),
      ({ attention }) => (attention.isSuppressed ? "quiet" : "paging"),
    );
    const unnamed = Map.groupBy(paging.slice(MOST_NAMED), ({ attention }) => attention.cause);
    return [
      gauge(
        `signalbox_${kind}_attention_since_seconds`,
        `Since when the ${kind} has needed a person`,
        [...paging, ...quiet].slice(0, MOST_NAMED).map(sampleOf),
      ),
      gauge(
        `signalbox_${plural}_in_trouble_unnamed`,
        "In need of a person, not suppressed, and too many to have a series each",
        causes.map((reason) => [unnamed.get(reason)?.length ?? 0, { reason }]),
      ),
    ];
  });
}
