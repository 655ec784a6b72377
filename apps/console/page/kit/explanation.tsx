import type { Explanation } from "@signalbox/proto/api";
import type { VNode } from "preact";
import type { Json } from "../data/api.ts";
import { Age, Facts, mono } from "./parts.tsx";
import { sentence } from "./text.ts";

/** What a switch or rack waits for or is stopped by. One that is simply Ready needs no word. */
export function Explained({ of }: { of: Json<Explanation> | undefined }): VNode | null {
  if (!of || of.summary === "Ready") return null;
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
      <p class="summary">{sentence(summary)}</p>
      {advice && <p>{advice}</p>}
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
