import { expect, test } from "vitest";
import { Table } from "./table.ts";

test("a reader gets only the last form of what has changed since it last read", () => {
  const table = new Table();
  table.apply({ rows: [{ id: "same" }, { id: "changed" }, { id: "gone" }], removed: [] });
  const seen = table.revision;
  table.apply({ rows: [{ id: "same" }, { id: "changed", n: 1 }, { id: "changed", n: 2 }], removed: ["unknown"] });
  table.keepOnly(new Set(["same", "changed"]));

  expect(table.since(seen)).toEqual({ rows: [{ id: "changed", n: 2 }], removed: ["gone"] });
  expect(table.since(0)).toEqual({ rows: [{ id: "same" }, { id: "changed", n: 2 }], removed: [] });
  expect(table.since(table.revision)).toEqual({ rows: [], removed: [] });
});
