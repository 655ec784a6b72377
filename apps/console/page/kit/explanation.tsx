import type { Explanation } from "@signalbox/proto/api";
import type { VNode } from "preact";
import type { Json } from "../data/api.ts";
import { Age, Facts, mono } from "./parts.tsx";
import { prose } from "./text.ts";

/** What a switch or rack waits for or is stopped by. Nothing is shown for one that is Ready and has no problem. */
export function Explained({ of, state }: { of: Json<Explanation> | undefined; state?: string }): VNode | null {
  if (!of || (state === "Ready" && !of.code)) return null;
  const { summary, since, needsOperator, overdue, failure, advice, command } = of;
  const flag = needsOperator ? "Needs a person" : overdue ? "Overdue" : "Now";
  return (
    <section class={`explained ${needsOperator ? "bad" : overdue ? "late" : ""}`} aria-label="Explanation">
      <p class="flag">
        {flag}{" "}
        {since && (
          <span class="quiet">
            · for <Age of={since} />
          </span>
        )}
      </p>
      <p class="summary">{prose(summary)}</p>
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
