import { styleText } from "node:util";
import { foreignText, SWITCH_STATE_TAGS } from "@signalbox/model";
import type { Obstacle, Progress } from "./progress.ts";

const BAR_WIDTH = 27;
const MAX_OBSTACLES = 5;
const ERASE_BELOW = "\x1b[J";

export function summaryLine({ expected, ready, states, racks }: Progress): string {
  const others = ["expected", ...SWITCH_STATE_TAGS]
    .filter((state) => state !== "ready" && states[state])
    .map((state) => `${states[state]} ${state}`);
  return `${ready}/${expected} Ready${others.length > 0 ? ` (${others.join(", ")})` : ""}, ${racks.ready}/${racks.expected} racks`;
}

export function obstacleLines(obstacles: Obstacle[]): string[] {
  const lines = obstacles.slice(0, MAX_OBSTACLES).map(({ name, reason }) => foreignText(`  ${name}: ${reason}`));
  return obstacles.length > MAX_OBSTACLES ? [...lines, `  and ${obstacles.length - MAX_OBSTACLES} more`] : lines;
}

/** Cut to the window, because a line that wraps or scrolls away cannot be drawn over. */
function picture(progress: Progress, { rows, columns }: NodeJS.WriteStream): string[] {
  const filled = Math.floor((BAR_WIDTH * progress.ready) / Math.max(1, progress.expected));
  const fit = (line: string): string => line.slice(0, (columns || 80) - 1);
  const switches = progress.switches.map(({ name, state }) => {
    const colour = state === "Ready" ? "green" : state === "Error" ? "red" : "yellow";
    return styleText(colour, fit(foreignText(`  ${name.padEnd(18)} ${state}`)));
  });
  const bar = `  ${"█".repeat(filled).padEnd(BAR_WIDTH, "░")}  ${summaryLine(progress)}`;
  return [...switches, "", fit(bar), ...obstacleLines([...progress.obstacles, ...progress.failedRacks]).map(fit)].slice(
    1 - (rows || 24),
  );
}

export interface Display {
  /** Prints text that the next progress does not draw over. */
  say(text: string): void;
  show(progress: Progress): void;
}

/** Progress is redrawn in place on a terminal. Elsewhere each change adds a line. */
export function openDisplay(json: boolean): Display {
  const { stdout, stderr } = process;
  let last = "";
  let height = 0;
  return {
    say(text: string): void {
      (json ? stderr : stdout).write(`${text}\n`);
      height = 0;
    },
    show(progress: Progress): void {
      const redraws = stdout.isTTY && !json;
      const plain = json ? [JSON.stringify(progress)] : [summaryLine(progress)];
      const lines = redraws ? picture(progress, stdout) : plain;
      const text = `${lines.join("\n")}\n`;
      if (text === last) return;
      stdout.write(redraws && height > 0 ? `\x1b[${height}F${ERASE_BELOW}${text}` : text);
      [last, height] = [text, lines.length];
    },
  };
}
