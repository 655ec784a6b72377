// What each process of a site has used, as Linux accounts for it.
import { readFile } from "node:fs/promises";
import { rounded } from "../benchmark.ts";

const TICKS_PER_SECOND = 100;

export interface Usage {
  cpuSeconds: number;
  /** Resident, and of the main process alone. The peak is that of its whole life. */
  nowMiB: number;
  peakMiB: number;
}

/** A process can end while it is being read. */
const read = (pid: number, file: string): Promise<string> => readFile(`/proc/${pid}/${file}`, "utf8").catch(() => "");

/** Returns the process's own CPU ticks, plus those of its children that have ended. */
async function ticks(pid: number): Promise<number> {
  const stat = await read(pid, "stat");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
}

async function usageOf(pid: number, counted: number[]): Promise<Usage> {
  // PostgreSQL works in a child for each connection.
  const children = (await read(pid, `task/${pid}/children`)).split(" ").filter(Boolean).map(Number);
  const all = await Promise.all([pid, ...children.filter((child) => !counted.includes(child))].map(ticks));
  const status = await read(pid, "status");
  const mib = (field: RegExp): number => Math.round(Number(field.exec(status)?.[1] ?? 0) / 1024);
  const cpuSeconds = all.reduce((a, b) => a + b) / TICKS_PER_SECOND;
  return { cpuSeconds, nowMiB: mib(/VmRSS:\s*(\d+)/), peakMiB: mib(/VmHWM:\s*(\d+)/) };
}

/** Returns the function that tells the use since this call, the busiest first. It is empty on other systems. */
export async function meter(pids: Record<string, number[]>): Promise<() => Promise<Record<string, Usage>>> {
  const counted = Object.values(pids).flat();
  const names = process.platform === "linux" ? Object.keys(pids) : [];
  const sample = (): Promise<Usage[]> => Promise.all(names.map((name) => usageOf(pids[name]?.[0] ?? 0, counted)));
  const before = await sample();
  return async () => {
    const used = (await sample()).map(({ cpuSeconds, ...memory }, index): [string, Usage] => [
      names[index] as string,
      { cpuSeconds: rounded(cpuSeconds - (before[index]?.cpuSeconds ?? 0), 2), ...memory },
    ]);
    return Object.fromEntries(used.sort(([, a], [, b]) => b.cpuSeconds - a.cpuSeconds));
  };
}

export function usageLines(processes: Record<string, Usage>): string[] {
  const row = (name: string, ...cells: (string | number)[]): string =>
    `  ${name.padEnd(18)}${cells.map((cell) => String(cell).padStart(10)).join("")}`;
  const rows = Object.entries(processes).map(([name, use]) =>
    row(name, use.cpuSeconds.toFixed(2), use.nowMiB, use.peakMiB),
  );
  return rows.length > 0 ? ["", row("PROCESS", "CPU s", "MiB", "PEAK MiB"), ...rows] : [];
}
