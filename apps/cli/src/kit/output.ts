// Everything that operator commands print passes through here, and so through `printable`.
import { printable } from "./text.ts";

export type Columns<Row> = Record<string, (row: Row) => string | number | undefined>;
export type Details = Record<string, string | number | undefined>;

const GAP = "  ";
/** The keys of these fields are data, so they are not turned into snake case. */
const MAPS = new Set(["labels", "states", "phases", "rackStates", "counts", "firmwareVersions"]);

function aligned(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  const pad = (cell: string, at: number, row: string[]): string =>
    at === row.length - 1 ? cell : cell.padEnd(widths[at] ?? 0);
  return rows.map((row) => row.map(pad).join(GAP));
}

/** An empty cell reads `-`, so that awk finds each column in its place. */
export function table<Row>(rows: readonly Row[], columns: Columns<Row>): string[] {
  const readers = Object.values(columns);
  const cells = rows.map((row) => readers.map((read) => printable(String(read(row) ?? "")) || "-"));
  return aligned([Object.keys(columns), ...cells]);
}

/** One line for each value that is not empty. */
export function details(values: Details): string[] {
  const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== "");
  return aligned(given.map(([name, value]) => [`${name}:`, printable(String(value))]));
}

/**
 * Gives a message the field names of the .proto files. Protobuf's own JSON would leave out every false, 0 and empty
 * value.
 */
export function jsonValue(value: unknown): unknown {
  if (value === undefined) return null;
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  if (Array.isArray(value)) return value.map(jsonValue);
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [
      key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      MAPS.has(key) ? field : jsonValue(field),
    ]),
  );
}

function write(stream: NodeJS.WriteStream, lines: string | readonly string[]): void {
  const all = typeof lines === "string" ? [lines] : lines;
  if (all.length > 0) stream.write(`${all.map(printable).join("\n")}\n`);
}

/** The result, on standard output. */
export function print(lines: string | readonly string[]): void {
  write(process.stdout, lines);
}

/** Progress, warnings and errors, on standard error. */
export function note(lines: string | readonly string[]): void {
  write(process.stderr, lines);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(jsonValue(value), null, 2).split("\n"));
}

/** For a stream of values, one to a line. */
export function printJsonLine(value: unknown): void {
  print(JSON.stringify(jsonValue(value)));
}

export function printList<Row>(json: boolean, rows: readonly Row[], columns: Columns<Row>, whenEmpty: string): void {
  if (json) printJson(rows);
  else if (rows.length === 0) note(whenEmpty);
  else print(table(rows, columns));
}

/** A reader such as `head` closes the pipe when it has enough. The command then ends without an error. */
export function endOnClosedPipe(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") throw error;
      if (stream === process.stdout) process.exit();
    });
  }
}
