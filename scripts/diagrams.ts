// Draws the docs' state diagrams from the edges that the controllers enforce. Run it after changing an edge.
// A page asks for a diagram with `<!-- diagram: switch bring-up -->` and `<!-- end of diagram -->` on lines of their own.
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Edge, RACK_EDGES, SWITCH_EDGES, stateDiagram } from "../packages/model/src/index.ts";

const TABLES: Record<string, Readonly<Record<string, readonly Edge[]>>> = { switch: SWITCH_EDGES, rack: RACK_EDGES };
const DIAGRAM = /^(<!-- diagram: (\S+) (\S+) -->)$(?:(?!<!--).)*^(<!-- end of diagram -->)$/gms;

export function pages(): string[] {
  const root = join(import.meta.dirname, "..");
  return globSync(["*.md", "docs/**/*.md"], { cwd: root }).map((page) => join(root, page));
}

export function withDiagrams(page: string): string {
  if (page.match(DIAGRAM)?.length !== page.match(/^<!-- diagram:/gm)?.length) {
    throw new Error("a diagram's markers are incomplete");
  }
  return page.replace(DIAGRAM, (_, start: string, table: string, group: string, end: string) => {
    const edges = TABLES[table]?.[group];
    if (!edges) throw new Error(`there are no ${table} edges named ${group}`);
    return [start, "```mermaid", stateDiagram(edges), "```", end].join("\n");
  });
}

if (import.meta.main) {
  for (const path of pages()) {
    const page = readFileSync(path, "utf8");
    const drawn = withDiagrams(page);
    if (drawn !== page) writeFileSync(path, drawn);
  }
}
