// The switch's top-level states, placed by hand. Every line between them is an edge of the model.
import { SWITCH_EDGES } from "@signalbox/model/switch-edges";
import { topState } from "./text.ts";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const COLUMN = 148;
const ROW = 68;
const GAP = 30;
const LANE = 9;
const TOP = 66;

const box = (column: number, row: number, span = 1): Box => ({
  x: 2 + column * COLUMN,
  y: TOP + row * ROW,
  width: span * COLUMN - GAP,
  height: 36,
});

export const BOXES: Readonly<Record<string, Box>> = {
  Created: box(0, 0),
  Initializing: box(1, 0),
  Configuring: box(2, 0),
  FetchInfo: box(3, 0),
  Validating: box(4, 0),
  BomValidating: box(5, 0),
  Ready: box(6, 0, 3),
  Decommissioning: box(9, 0, 1.1),
  Maintenance: box(6, 1),
  ReProvisioning: box(7, 1),
  RotatingBmc: box(8, 1),
  Error: box(1, 2, 7),
  Deleting: box(9, 2, 1.1),
};
export const SIZE = { width: 10.1 * COLUMN + 2, height: TOP + 2 * ROW + 40 };

const EDGES = Object.values(SWITCH_EDGES).flat();
const pairs = new Set(EDGES.map(({ from, to }) => `${topState(from)}>${topState(to)}`));

/** The sub-states of a state, in the order in which the model first names them. */
export function stepsOf(state: string): string[] {
  const labels = EDGES.flatMap(({ from, to }) => [from, to]).filter((label) => label.startsWith(`${state}/`));
  return [...new Set(labels)];
}

/** Between neighbours in a row, or boxes above each other. Lines in both directions are set apart. */
function straight(a: Box, b: Box, isTwoWay: boolean): string | undefined {
  const [left, right] = [Math.max(a.x, b.x), Math.min(a.x + a.width, b.x + b.width)];
  const isBetween = ({ x, y }: Box): boolean => y === a.y && x > right && x < left;
  if (a.y === b.y && !Object.values(BOXES).some(isBetween))
    return `M${a.x < b.x ? right : left} ${a.y + a.height / 2}H${a.x < b.x ? left : right}`;
  if (left >= right) return undefined;
  const isDown = a.y < b.y;
  const x = (left + right) / 2 + (isTwoWay ? (isDown ? -6 : 6) : 0);
  return `M${x} ${isDown ? a.y + a.height : a.y}V${isDown ? b.y : b.y + b.height}`;
}

/** Over the top row, and for a box below it down the right margin. */
function detour(a: Box, b: Box, lane: number): string {
  const y = TOP - 4 - (lane + 1) * 8;
  if (b.y === TOP) return `M${a.x + 20 + lane * LANE} ${a.y}V${y}H${b.x + b.width / 2}V${b.y}`;
  const margin = b.x + b.width + (lane - 3) * 6;
  const start = a.x + (a.width > COLUMN ? a.width - 24 : 24);
  return `M${start} ${a.y}V${y}H${margin}V${b.y + 14 + (lane - 5) * LANE}H${b.x + b.width}`;
}

export interface Line {
  /** Such as `Ready>Error`. */
  pair: string;
  path: string;
  isDetour: boolean;
}

export function lines(): Line[] {
  const joined = [...pairs].flatMap((pair) => {
    const [from = "", to = ""] = pair.split(">");
    const [a, b] = [BOXES[from], BOXES[to]];
    if (!a || !b) throw new Error(`the diagram has no place for ${pair}`);
    return a === b ? [] : [{ pair, a, b, path: straight(a, b, pairs.has(`${to}>${from}`)) }];
  });
  // Shorter detours take the inner lanes, so that few lines cross.
  const reach = ({ a, b }: { a: Box; b: Box }): number => (b.y === TOP ? 0 : SIZE.width) + Math.abs(a.x - b.x);
  const detours = joined.filter(({ path }) => !path).sort((one, other) => reach(one) - reach(other));
  return joined.map((line) => ({
    pair: line.pair,
    path: line.path ?? detour(line.a, line.b, detours.indexOf(line)),
    isDetour: !line.path,
  }));
}
