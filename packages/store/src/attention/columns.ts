// What the facts of switches and of racks have in common.
import type { AttentionAnswer, AttentionFacts, SourceAlert } from "@signalbox/model";
import { type Column, type SQL, sql } from "drizzle-orm";
import { publishedAttention } from "../schema/attention.ts";
import type { switchHealth } from "../schema/health.ts";

/** Facts, with what names their object. */
export interface Named<Facts extends AttentionFacts = AttentionFacts> {
  id: string;
  name: string;
  rackId: string | null;
  facts: Facts;
}

/** One alert for each source and set of classifications, so that a tray with many hot sensors costs no more than another. */
export function alertsOf({ reports, alertSince, leakSince }: typeof switchHealth): SQL<SourceAlert[] | null> {
  return sql`case when coalesce(${alertSince}, ${leakSince}) is not null then (
    select jsonb_agg(alert) from (
      select distinct on (report->>'source', alert->'classifications')
        alert - 'tenant_message' || jsonb_build_object(
          'source', report->'source', 'isHidden', is_hidden, 'message', left(alert->>'message', 200)) as alert
      from (
        select value, ${reports}->'replace' <> 'null' from jsonb_each(${reports}->'merges')
        union all select ${reports}->'replace', false
      ) as given(report, is_hidden), jsonb_array_elements(report->'alerts') as listed(alert)
      order by report->>'source', alert->'classifications', alert->>'in_alert_since'
    ) as oldest) end`;
}

export function isPublishedFor(kind: "switch" | "rack", id: Column): SQL {
  return sql`${publishedAttention.kind} = ${kind} and ${publishedAttention.id} = ${id}`;
}

/** A lookup and no join: when a whole site falls ill at once, the table's statistics still say that it is empty. */
export function publishedAnswer(kind: "switch" | "rack", id: Column): SQL<AttentionAnswer | null> {
  return sql`(select answer from ${publishedAttention} where ${isPublishedFor(kind, id)})`;
}

export function toPublished(answer: { cause: string; since: string } | null): AttentionFacts["published"] {
  return answer && { cause: answer.cause, since: new Date(answer.since) };
}
