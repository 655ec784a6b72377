import * as fc from "fast-check";
import { expect, test } from "vitest";
import { escapeToken, lifecycleSubject, unescapeToken } from "./subjects.ts";

test("a subject names the kind, the escaped id and the topic", () => {
  expect(lifecycleSubject("switch", "sw100ns0", "state")).toBe("NICO.v1.switch.sw100ns0.state");
  expect(escapeToken("row 1.rack-*>_ü")).toBe("row%201%2Erack-%2A%3E_%C3%BC");
});

test("any text is one token without wildcards, and comes back as it was", async () => {
  const text = fc.oneof(fc.string({ unit: "binary-ascii", minLength: 1 }), fc.string({ unit: "binary", minLength: 1 }));
  const property = fc.property(text, (id) => {
    expect(escapeToken(id)).toMatch(/^[\w%-]+$/);
    expect(unescapeToken(escapeToken(id))).toBe(id);
  });
  await fc.assert(property, { seed: 1 });
});
