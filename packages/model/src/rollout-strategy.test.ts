import { expect, test } from "vitest";
import { dealWaves, strategySchema } from "./rollout-strategy.ts";

test.each([
  ["1,10%,rest", 25, [1, 3, 21]],
  [" 1, 10 % , Rest", 2, [1, 1]],
  ["2,2", 9, [2, 2, 5]],
  ["50%,100%", 3, [2, 1]],
  ["rest", 3, [3]],
  [1, 0, []],
])("X44 the waves %j divide %i racks into %j", (text, racks, sizes) => {
  const waves = dealWaves(strategySchema.parse({ waves: text }).waves, racks);
  expect([...Map.groupBy(waves, (wave) => wave).values()].map(({ length }) => length)).toEqual(sizes);
});

test("X44 waves are checked only where waves or a soak are asked for", () => {
  const soaks = [{}, { waves: "1" }, { waves: "1", soak: 0 }, { soak: "1h30m" }].map(
    (text) => strategySchema.parse(text).soakMs,
  );
  expect(soaks).toEqual([null, 300_000, 0, 5_400_000]);
});

test.each([
  ...["", "0", "rest,1", "1,,2", "101%", "0.5%", "1,".repeat(21).slice(0, -1)].map((waves) => ({ waves })),
  ...["soon", "-1m", "31d"].map((soak) => ({ soak })),
  { max_concurrent: 0 },
])("%j is refused by its field", (text) => {
  expect(strategySchema.safeParse(text).error?.issues.map(({ path }) => path)).toEqual([Object.keys(text)]);
});
