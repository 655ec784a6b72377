import { isDeepStrictEqual } from "node:util";
import type { Changes } from "./contract.ts";

/** Rows that remember when they last changed. A slow reader therefore costs one number, not a queue. */
export class Table<Row extends { id: string }> {
  readonly #entries = new Map<string, { row?: Row; revision: number }>();
  #revision = 0;

  get revision(): number {
    return this.#revision;
  }

  get(id: string): Row | undefined {
    return this.#entries.get(id)?.row;
  }

  rows(): Row[] {
    return [...this.#entries.values()].flatMap(({ row }) => row ?? []);
  }

  #set(id: string, row: Row | undefined): void {
    if (!isDeepStrictEqual(this.get(id), row)) this.#entries.set(id, { row, revision: ++this.#revision });
  }

  apply({ rows, removed }: Changes<Row>): void {
    for (const row of rows) this.#set(row.id, row);
    for (const id of removed) this.#set(id, undefined);
  }

  keepOnly(ids: ReadonlySet<string>): void {
    for (const id of this.#entries.keys()) if (!ids.has(id)) this.#set(id, undefined);
  }

  /** For a reader who has seen everything up to `revision`; 0 for one who has nothing. */
  since(revision: number): Changes<Row> {
    const changes: Changes<Row> = { rows: [], removed: [] };
    if (revision === this.#revision) return changes;
    for (const [id, entry] of this.#entries) {
      if (entry.revision <= revision) continue;
      if (entry.row) changes.rows.push(entry.row);
      else if (revision > 0) changes.removed.push(id);
    }
    return changes;
  }
}
