import type { ObservedVersions } from "@signalbox/proto/api";
import type { VNode } from "preact";
import type { Json } from "../data/api.ts";
import { Age, Card, Empty, Facts, mono } from "../kit/parts.tsx";
import { sentence } from "../kit/text.ts";

export function Versions({ of }: { of: Json<ObservedVersions> | undefined }): VNode {
  const { components = [], problem } = of ?? {};
  const rows = components.map(({ component, version, observedAt }) => [
    component,
    version ? (
      <>
        {mono(version)}{" "}
        <span class="quiet">
          read <Age of={observedAt} suffix=" ago" />
        </span>
      </>
    ) : (
      "Unknown"
    ),
  ]);
  return (
    <Card title="Versions">
      {rows.length > 0 ? <Facts of={Object.fromEntries(rows)} /> : <Empty>They have not been read yet.</Empty>}
      {problem && <Empty>{sentence(problem)}</Empty>}
    </Card>
  );
}
