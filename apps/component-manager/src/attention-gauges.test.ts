import { expect, test } from "vitest";
import { attentionGauges } from "./attention-gauges.ts";

const many = (count: number, cause: string, isSuppressed = false) =>
  Array.from({ length: count }, (_, index) => ({
    kind: "switch",
    id: `${cause}-${index}`,
    name: `sw-${index}`,
    rackId: "rack-01",
    attention: { cause, code: "code", since: new Date(index * 1000), isSuppressed },
  }));

test("X37: past the cap, a leak is still named, and the rest are counted unless they are suppressed", () => {
  const [named, unnamed] = attentionGauges([...many(9, "doubt", true), ...many(600, "error"), ...many(1, "leak")]);
  expect(named.samples).toHaveLength(500);
  expect(named.samples[0]).toEqual([
    0,
    { switch: "sw-0", switch_id: "leak-0", rack: "rack-01", reason: "leak", code: "code", suppressed: "false" },
  ]);
  expect(unnamed.samples.filter(([count]) => count > 0)).toEqual([[101, { reason: "error" }]]);
});
