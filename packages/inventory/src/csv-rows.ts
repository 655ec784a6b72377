// Finds the separator and the header of a table, and hands over its rows.
import { CsvError, type Options, parse } from "csv-parse/sync";
import { refuse } from "./problem.ts";

const SEPARATORS = [",", ";", "\t", "|"];
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t ]*$/im;
/** The header is looked for in this many rows that are not empty. */
const HEADER_ROWS = 30;
const MAX_LINE = 64 * 1024;
/** A spreadsheet may save all of its 1,048,576 rows, however few are filled. */
const MAX_LINES = 1_100_000;

const LENIENT: Options = {
  relax_column_count: true,
  relax_quotes: true,
  record_delimiter: "\n",
  skip_empty_lines: true,
};

export interface Row {
  /** Where the row begins. */
  line: number;
  cells: string[];
}

function checkLineLengths(text: string): void {
  for (let start = 0, line = 1; start < text.length; line++) {
    const end = text.indexOf("\n", start) + 1 || text.length + 1;
    if (end - start > MAX_LINE) refuse(`line ${line}: longer than the limit of ${MAX_LINE / 1024} KiB`);
    if (line > MAX_LINES) refuse(`more than the limit of ${MAX_LINES} lines`);
    start = end;
  }
}

function eachRow(text: string, options: Options, take: (row: Row) => void): void {
  let ended = 0;
  const on_record = (cells: string[], { lines }: { lines: number }): null => {
    ended = lines;
    const breaks = cells.join("").split("\n").length - 1;
    if (cells.some((cell) => cell.trim() !== "")) take({ line: lines - breaks, cells });
    return null;
  };
  try {
    parse(text, { ...LENIENT, max_record_size: MAX_LINE, ...options, on_record });
  } catch (error) {
    // The parser's own message quotes the cell, which may be a password.
    if (error instanceof CsvError) refuse(`line ${ended + 1}: a quotation mark opens a cell and does not end it`);
    throw error;
  }
}

export interface Table {
  header: Row;
  /** Rows above the header, such as a title. */
  above: Row[];
  eachRow(take: (row: Row) => void): void;
}

/** The header is the row, under any separator, with the most cells that are headings. Undefined when none has two. */
export function findTable(content: string, isHeading: (cell: string) => boolean): Table | undefined {
  const text = content.replace(/\r\n?/g, "\n");
  checkLineLengths(text);
  const start = text.slice(0, 2 * MAX_LINE);
  const stated = SEPARATOR_LINE.exec(start)?.[1];

  const candidates = (stated ? [stated] : SEPARATORS).flatMap((delimiter) => {
    const rows: Row[] = [];
    eachRow(start, { delimiter, skip_records_with_error: true, max_record_size: 0 }, (row) => rows.push(row));
    return rows.slice(0, HEADER_ROWS).map((header, index) => {
      return { delimiter, header, above: rows.slice(0, index), headings: header.cells.filter(isHeading).length };
    });
  });
  const best = candidates.sort((a, b) => b.headings - a.headings)[0];
  if (!best || best.headings < 2) return undefined;

  const { delimiter, header, above } = best;
  // Someone who types a space after each separator of the header does so in the rows too.
  const trim = header.cells.slice(1).every((cell) => cell.startsWith(" "));
  const take = (next: (row: Row) => void): void =>
    eachRow(text, { delimiter, trim }, (row) => row.line > header.line && next(row));
  return { header, above, eachRow: take };
}
