/** A transition that a controller may commit, between two state labels, and the rules that take it. */
export interface Edge {
  from: string;
  to: string;
  rules: string;
}

export function edges(from: string | string[], to: string | string[], rules: string): Edge[] {
  return [from].flat().flatMap((source) => [to].flat().map((target) => ({ from: source, to: target, rules })));
}

export function edgeChecker(allowed: readonly Edge[]): (from: string, to: string) => boolean {
  const pairs = new Set(allowed.map(({ from, to }) => `${from}>${to}`));
  return (from, to) => pairs.has(`${from}>${to}`);
}

/** The edges as a Mermaid state diagram. */
export function stateDiagram(allowed: readonly Edge[]): string {
  const node = (label: string): string => label.replaceAll("/", "_");
  const nested = new Set(allowed.flatMap(({ from, to }) => [from, to]).filter((label) => label.includes("/")));
  return [
    "stateDiagram-v2",
    ...[...nested].map((label) => `  state "${label}" as ${node(label)}`),
    ...allowed.map(({ from, to, rules }) => `  ${node(from)} --> ${node(to)}: ${rules}`),
  ].join("\n");
}
