import type { Explanation } from "@signalbox/proto/api";
import type { VNode } from "preact";
import type { Json } from "../data/api.ts";
import { Age, Facts, mono, StateName } from "./parts.tsx";
import { prose } from "./text.ts";

/** What a switch or rack waits for or is stopped by. One that is simply Ready needs no word. */
export function Explained({ of, state }: { of: Json<Explanation> | undefined; state?: string }): VNode | null {
  if (!of || of.summary === "Ready") return null;
  const { summary, since, needsOperator, overdue, failure, advice, command } = of;
  const flag = needsOperator ? "Needs a person" : overdue ? "Overdue" : "Now";
  return (
    <section class={`explained ${needsOperator ? "bad" : overdue ? "late" : ""}`} aria-label="Explanation">
      <p class="flag">
        {flag}{" "}
        {state && (
          <span class="quiet">
            · <StateName label={state} />{" "}
          </span>
        )}
        {since && (
          <span class="quiet">
            · for <Age of={since} />
          </span>
        )}
      </p>
      <p class="summary">{prose(summary.startsWith(`${state}: `) ? summary.slice(`${state}: `.length) : summary)}</p>
      {advice && <p>{prose(advice)}</p>}
      <Facts
        of={{
          "Failed step": failure?.step,
          Job: mono(failure?.jobId),
          "Backend said": failure?.backendMessage,
          Command: mono(command),
        }}
      />
    </section>
  );
}
