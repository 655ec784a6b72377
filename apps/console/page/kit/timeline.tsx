import type { HistoryEntry } from "@signalbox/proto/api";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Json, Polled } from "../data/api.ts";
import { Age, Card, Mark, markFor, Reading, StateName } from "./parts.tsx";
import { clockTime, figure, fineDuration, topState } from "./text.ts";

const SHOWN_AT_FIRST = 14;

function statusAt(state: string): ReturnType<typeof markFor> {
  const top = topState(state);
  if (top === "ReProvisioning") return "Maintenance";
  if (top === "RotatingBmc") return "Running";
  if (top === "Decommissioning") return "Retired";
  return top === "Configuring" ? "Provisioning" : /FetchInfo|Validating/.test(top) ? "Provisioned" : markFor(top);
}

/** Newest first, with the time spent in each state. The bars' scale is logarithmic: stays differ a millionfold. */
export function Timeline({ history }: { history: Polled<{ entries: Json<HistoryEntry>[] }> }): VNode {
  const [showsAll, setShowsAll] = useState(false);
  const entries = history.data?.entries ?? [];
  const stays = entries.map(({ state, stateJson, version, enteredAt = "" }, index) => {
    const leftAt = entries[index + 1]?.enteredAt;
    const cause: string | undefined = JSON.parse(stateJson).cause;
    return { state, version, enteredAt, cause, ms: leftAt ? Date.parse(leftAt) - Date.parse(enteredAt) : undefined };
  });
  const scale = (ms = 0): number => Math.log1p(ms / 50);
  const longest = Math.max(1, ...stays.map(({ ms }) => scale(ms)));
  const shown = stays.toReversed().slice(0, showsAll ? undefined : SHOWN_AT_FIRST);
  return (
    <Card title="Timeline">
      {!history.data && <Reading of={history} />}
      <ol class="timeline">
        {shown.map(({ state, version, enteredAt, cause, ms }) => (
          <li key={version}>
            <time dateTime={enteredAt}>{clockTime(enteredAt)}</time>
            <Mark status={statusAt(state)} />
            <span>
              <StateName label={state} />
              {cause && <small>{cause}</small>}
            </span>
            <span class="stay">
              {ms !== undefined && <i class={statusAt(state)} style={{ width: `${(100 * scale(ms)) / longest}%` }} />}
            </span>
            <span class="spent">{ms === undefined ? <Age of={enteredAt} suffix=" so far" /> : fineDuration(ms)}</span>
          </li>
        ))}
      </ol>
      {shown.length < stays.length && (
        <button type="button" class="more" onClick={() => setShowsAll(true)}>
          Show all {figure(stays.length)}
        </button>
      )}
    </Card>
  );
}
