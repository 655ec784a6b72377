import { listDeclarations, listResources } from "@signalbox/client";
import type { Condition, Declaration, Resource } from "@signalbox/proto/api";
import { stringify } from "yaml";
import { type Columns, note, print, printList, table } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { age, naturalOrder } from "../kit/text.ts";
import { filterOf, type ResourceOptions, switchesText, titleOf } from "./describe.ts";

const switchOf = ({ switchName, bmcMac }: Pick<Resource, "switchName" | "bmcMac">): string => switchName || bmcMac;
const ready = ({ status }: Resource): Condition | undefined => status?.conditions.find(({ type }) => type === "Ready");

const COLUMNS: Columns<Resource> = {
  SWITCH: switchOf,
  KIND: ({ kind }) => kind,
  NAME: ({ name }) => name,
  APPLIED: ({ status, generation }) => `${status?.appliedGeneration}/${generation}`,
  READY: (one) => ready(one)?.status,
  REASON: (one) => ready(one)?.reason,
  AGE: (one) => age(ready(one)?.lastTransitionTime),
  ORIGIN: ({ selector }) => selector || "switch",
  MESSAGE: (one) => ready(one)?.message,
};

const DECLARATION_COLUMNS: Columns<Declaration> = {
  ID: ({ id }) => id,
  KIND: ({ kind }) => kind,
  NAME: ({ name }) => name,
  SELECTOR: ({ selector }) => selector,
  SET: ({ applySet }) => applySet,
  SWITCHES: ({ resources, resourcesReady }) => (resources > 0 ? `${resourcesReady}/${resources}` : undefined),
  READY: (one) => one.ready,
  REASON: ({ reason }) => reason,
  MESSAGE: ({ pause, message }) =>
    [pause && `paused by ${pause.by}: ${pause.reason}`, message].filter(Boolean).join("; "),
};

function yamlLines(document: object, comment: string): string[] {
  // One line for each value, since every line that is printed has its control characters escaped.
  const text = stringify(document, {
    defaultStringType: "QUOTE_DOUBLE",
    defaultKeyType: "PLAIN",
    doubleQuotedAsJSON: true,
  });
  return [`--- # ${comment}`, ...text.trimEnd().split("\n")];
}

/** The YAML names switches by MAC, because two switches may share a name. */
function resourceYaml(one: Resource): string[] {
  return yamlLines(
    { kind: one.kind, name: one.name, switch: one.bmcMac, spec: JSON.parse(one.specJson) },
    switchOf(one),
  );
}

/** A lone gap is already its selector's message. */
function gapLines(one: Declaration): string[] {
  if (one.gapCount < 2) return [];
  const causes = Map.groupBy(one.gaps, ({ reason, message }) => `${reason}: ${message}`);
  const lines = [...causes].map(([cause, gaps]) => `  ${switchesText(gaps.map(switchOf))}: ${cause}`);
  const more = one.gapCount - one.gaps.length;
  return ["", `${titleOf(one)}:`, ...lines, ...(more > 0 ? [`  and ${more} more`] : [])];
}

export async function get(session: Session<ResourceOptions & { yaml?: boolean; declared?: boolean }>): Promise<void> {
  const { json, yaml, declared } = session.options;
  const [api, filter, compare] = [await session.api(), filterOf(session), naturalOrder()];
  const resources = declared ? [] : await Array.fromAsync(listResources(api, filter));
  resources.sort((a, b) => compare(switchOf(a), switchOf(b)));
  const declarations = json && !declared ? [] : await Array.fromAsync(listDeclarations(api, filter));
  declarations.sort((a, b) => compare(titleOf(a), titleOf(b)));

  if (declared || (resources.length === 0 && declarations.length > 0 && !yaml)) {
    if (yaml && !json) return print(declarations.flatMap((one) => yamlLines(JSON.parse(one.documentJson), one.id)));
    printList(json, declarations, DECLARATION_COLUMNS, "no declaration matches");
    if (!json) print(declarations.flatMap(gapLines));
    return;
  }
  if (yaml && !json) print(resources.flatMap(resourceYaml));
  else printList(json, resources, COLUMNS, "no resource matches");
  // Scripts read the table on standard output, so the second one is beside it.
  if (declarations.length === 0) return;
  note(
    yaml
      ? "For the selectors and policies themselves, add --declared."
      : ["", ...table(declarations, DECLARATION_COLUMNS)],
  );
}
