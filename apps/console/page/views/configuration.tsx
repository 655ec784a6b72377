import type { Resource } from "@signalbox/proto/api";
import type { VNode } from "preact";
import { type Json, usePoll } from "../data/api.ts";
import { Age, Badge, Card, Empty, Facts, mono, Reading } from "../kit/parts.tsx";
import { prose } from "../kit/text.ts";

function fieldsOf(json: string): Record<string, VNode | undefined> {
  const item = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  const shown = (value: unknown): string => (Array.isArray(value) ? value.map(item).join(", ") || "[]" : item(value));
  const fields = Object.entries(JSON.parse(json || "{}"));
  return Object.fromEntries(fields.map(([name, value]) => [name, mono(shown(value))]));
}

function OneResource({ of }: { of: Json<Resource> }): VNode {
  const { kind, name, generation, status, specJson, changedBy, changedAt } = of;
  const { status: holds, reason, message = "" } = status?.conditions.find(({ type }) => type === "Ready") ?? {};
  const mark = holds === "True" ? "Running" : holds === "False" ? "Failed" : reason === "Paused" ? "Paused" : "Pending";
  const applied = status?.appliedGeneration ?? 0;
  return (
    <li>
      <header>
        <h3>
          {kind} <span class="quiet">{name}</span>
        </h3>
        <Badge status={mark}>{reason}</Badge>
      </header>
      {message && <p class={holds === "False" ? "bad" : ""}>{prose(message)}</p>}
      <Facts of={fieldsOf(specJson)} />
      <small>
        Generation {generation}, by {changedBy} <Age of={changedAt} suffix=" ago" />
        {applied < generation && (applied === 0 ? ". Not applied yet" : `. Generation ${applied} is applied`)}
      </small>
    </li>
  );
}

/** The resources of a switch, which need not have appeared. */
export function Configuration({ of, trigger }: { of: string; trigger: unknown }): VNode {
  const listed = usePoll("listResources", { filter: { switches: [of] }, pageSize: 1000 }, trigger);
  return (
    <Card title="Configuration">
      {!listed.data && <Reading of={listed} />}
      {listed.data?.resources.length === 0 && (
        <Empty>
          It has no resources. They come from <code>signalbox apply -f FILE</code>.
        </Empty>
      )}
      <ul class="resources">
        {listed.data?.resources.map((one) => (
          <OneResource key={`${one.kind} ${one.name}`} of={one} />
        ))}
      </ul>
    </Card>
  );
}
