// ./run bench engine bringup --json | node bench/src/plot.ts > docs/images/performance.svg
import { text } from "node:stream/consumers";
import type { PeerFigures } from "./engine/peer.ts";
import type { BringUpFigures } from "./site/ready-site.ts";

const reports = (await text(process.stdin))
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const named = <Figures>(wanted: string): Figures => reports.find(({ name }) => name === wanted);
const engine = named<{ perSecond: number; objects: number; peer: PeerFigures }>("engine");
const bringUp = named<BringUpFigures & { small: BringUpFigures }>("bringup");

const [OURS, PEER, INK] = ["#2b6cb0", "#a0aec0", "#1a202c"];
const count = (value: number): string => Math.round(value).toLocaleString("en-US");
const label = (x: number, y: number, words: string, more = ""): string =>
  `<text x="${x}" y="${y}" ${more}>${words}</text>`;

function bars(): string[] {
  const rows: [string, number, string][] = [
    ["Our engine, 11 empty transitions", engine.perSecond, OURS],
    ["DBOS, 11 empty steps", engine.peer.perSecond, PEER],
    [`Real bring-up of ${count(bringUp.switches)}`, bringUp.switchesPerSecond, OURS],
    [`Real bring-up of ${count(bringUp.small.switches)}`, bringUp.small.switchesPerSecond, OURS],
  ];
  const scale = 330 / Math.max(...rows.map(([, rate]) => rate));
  return rows.flatMap(([name, rate, colour], row) => {
    const [y, width] = [68 + row * 52, Math.round(rate * scale)];
    return [
      label(20, y - 6, name),
      `<rect x="20" y="${y}" width="${width}" height="20" fill="${colour}"/>`,
      label(26 + width, y + 15, count(rate)),
    ];
  });
}

function curve(): string[] {
  const [left, right, top, bottom] = [490, 820, 56, 236];
  const times = [0, ...bringUp.secondsToEachTwentieth];
  const points = times.map((seconds, index) => [
    Math.round(left + ((right - left) * seconds) / bringUp.seconds),
    bottom - ((bottom - top) * index) / (times.length - 1),
  ]);
  return [
    `<path d="M${left} ${top}V${bottom}H${right}" fill="none" stroke="${PEER}"/>`,
    `<polyline points="${points.join(" ")}" fill="none" stroke="${OURS}" stroke-width="2.5"/>`,
    label(left - 6, top + 5, count(bringUp.switches), 'text-anchor="end"'),
    label(left - 6, bottom + 5, "0", 'text-anchor="end"'),
    label(left, bottom + 20, "import"),
    label(right, bottom + 20, `${count(bringUp.seconds)} s`, 'text-anchor="end"'),
  ];
}

console.log(
  [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 840 276" font-family="sans-serif" font-size="13" fill="${INK}">`,
    "<title>Rates of the engine, the peer and bring-up, and a bring-up over time</title>",
    '<rect width="840" height="276" fill="white"/>',
    label(20, 28, "Switches a second", 'font-weight="bold"'),
    ...bars(),
    label(440, 28, "Switches that have been Ready", 'font-weight="bold"'),
    ...curve(),
    "</svg>",
  ].join("\n"),
);
