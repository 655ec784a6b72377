import { listResources } from "@signalbox/client";
import type { Condition, Resource } from "@signalbox/proto/api";
import { stringify } from "yaml";
import { type Columns, print, printList } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { age, naturalOrder } from "../kit/text.ts";
import { filterOf, type ResourceOptions } from "./describe.ts";

const switchOf = ({ switchName, bmcMac }: Resource): string => switchName || bmcMac;
const ready = ({ status }: Resource): Condition | undefined => status?.conditions.find(({ type }) => type === "Ready");

const COLUMNS: Columns<Resource> = {
  SWITCH: switchOf,
  KIND: ({ kind }) => kind,
  NAME: ({ name }) => name,
  APPLIED: ({ status, generation }) => `${status?.appliedGeneration}/${generation}`,
  READY: (one) => ready(one)?.status,
  REASON: (one) => ready(one)?.reason,
  AGE: (one) => age(ready(one)?.lastTransitionTime),
  MESSAGE: (one) => ready(one)?.message,
};

/** The YAML names switches by MAC, because two switches may share a name. */
function yamlLines(one: Resource): string[] {
  const document = { kind: one.kind, name: one.name, switch: one.bmcMac, spec: JSON.parse(one.specJson) };
  // One line for each value, since every line that is printed has its control characters escaped.
  const text = stringify(document, {
    defaultStringType: "QUOTE_DOUBLE",
    defaultKeyType: "PLAIN",
    doubleQuotedAsJSON: true,
  });
  return [`--- # ${switchOf(one)}`, ...text.trimEnd().split("\n")];
}

export async function get(session: Session<ResourceOptions & { yaml?: boolean }>): Promise<void> {
  const { json, yaml } = session.options;
  const compare = naturalOrder();
  const resources = await Array.fromAsync(listResources(await session.api(), filterOf(session)));
  resources.sort((a, b) => compare(switchOf(a), switchOf(b)));
  if (yaml && !json) print(resources.flatMap(yamlLines));
  else printList(json, resources, COLUMNS, "no resource matches");
}
