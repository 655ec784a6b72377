import { expect, test } from "vitest";
import { describeAlike, describeEach, switchNames } from "./alike.ts";

const nine = [9, 8, 7, 6, 5, 4, 3, 2, 1].map((slot) => ({ id: `id${slot}`, name: `s${slot}` }));

test("nine switches with one cause are told of once", () => {
  expect(switchNames(nine)).toBe("s9, s8, s7, s6, s5, s4, s3, s2, s1");
  expect(describeAlike(nine.map(({ name }) => [name, name === "s5" ? "hot" : "off"]))).toBe(
    "s1 and 7 more: off; s5: hot",
  );
  expect(
    describeEach(nine.slice(6).map((one) => [one, `${one.name} (${one.id}) is ${one.id === "id2" ? "hot" : "off"}`])),
  ).toBe("s3 (id3) is off (likewise s1); s2 (id2) is hot");
});
