// From YAML's nodes to plain values. The library's own `toJS` searches the whole document for every alias, compares
// every key with every other, and follows a cycle until the stack overflows.
import { DOCUMENT_LIMITS, DOCUMENT_TOO_LARGE, pastJsonLimit } from "@signalbox/model";
import { type Alias, type Document, isAlias, isMap, isScalar, isSeq, type Node, visit, type YAMLMap } from "yaml";
import type { Refuse } from "./yaml-tokens.ts";

const startOf = (node: unknown): number => (node as Node).range?.[0] ?? 0;

/** An alias stands for the last node before it that has its anchor. */
function aliasTargets(document: Document, refuse: Refuse): Map<Alias, Node> {
  const anchored = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  visit(document, {
    Value: (_key, node) => void (node.anchor && anchored.set(node.anchor, node)),
    Alias(_key, alias, ancestors) {
      const name = `the alias *${alias.source.slice(0, 80)}`;
      const target = anchored.get(alias.source) ?? refuse(startOf(alias), `${name} has no anchor before it`);
      if (ancestors.includes(target)) refuse(startOf(alias), `${name} is inside what it stands for`);
      targets.set(alias, target);
    },
  });
  return targets;
}

const isMergeKey = (key: unknown): boolean => isScalar(key) && key.type === "PLAIN" && key.source === "<<";

/** Returns the function that gives one resource of the document as JSON. An alias counts as all that it stands for. */
export function jsonReader(document: Document, refuse: Refuse): (resource: Node) => string {
  const targets = aliasTargets(document, refuse);

  return (resource) => {
    const refuseWhole = (cause: string): never => refuse(startOf(resource), `the document ${cause}`);
    let values = 0;
    let characters = 0;

    function fieldsOf({ items }: YAMLMap, depth: number): object {
      const own = new Map<string, unknown>();
      const merged: object[] = [];
      for (const { key, value } of items) {
        if (isMergeKey(key)) {
          const maps = [plain(value, depth)].flat();
          if (maps.some((map) => typeof map !== "object" || map === null || Array.isArray(map)))
            refuse(startOf(key), "<< takes a map, or a list of maps");
          merged.push(...(maps as object[]));
          continue;
        }
        const name = String(plain(key, depth) ?? "");
        if (own.has(name)) refuse(startOf(key), "Map keys must be unique");
        own.set(name, plain(value, depth));
      }
      for (const [name, value] of merged.flatMap(Object.entries)) if (!own.has(name)) own.set(name, value);
      return Object.fromEntries(own);
    }

    function plain(given: unknown, depth: number): unknown {
      const node = isAlias(given) ? targets.get(given) : given;
      if (++values > DOCUMENT_LIMITS.values) refuseWhole(pastJsonLimit(DOCUMENT_LIMITS, "values"));
      if (isScalar(node)) {
        characters += String(node.value).length;
        return characters > DOCUMENT_LIMITS.bytes ? refuseWhole(DOCUMENT_TOO_LARGE) : node.value;
      }
      if (!isMap(node) && !isSeq(node)) return null;
      if (depth === DOCUMENT_LIMITS.depth) refuseWhole(pastJsonLimit(DOCUMENT_LIMITS, "depth"));
      return isMap(node) ? fieldsOf(node, depth + 1) : node.items.map((item) => plain(item, depth + 1));
    }

    return JSON.stringify(plain(resource, 0));
  };
}
