export interface Report {
  /** For --json. */
  figures: object;
  /** The same, for people. */
  lines: string[];
}

/** Rejects when the run went wrong, so that no figure is printed for it. */
export type Benchmark = (options: { racks: number }) => Promise<Report>;

export function rounded(value: number, digits: number): number {
  return Number(value.toFixed(digits));
}
