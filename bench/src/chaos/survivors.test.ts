import { expect, test } from "vitest";
import { unpublishedSurvivors } from "./survivors.ts";

test.each([
  ["the history", ["V1-T1", "V2-T2"], 0],
  ["a lost transition, and then the state again", ["V1-T1", "V2-T2", "V3-T3", "V2-T9"], 0],
  ["a lost transition last", ["V1-T1", "V2-T2", "V3-T3"], 1],
  ["a gap", ["V2-T2"], 1],
  ["the wrong order", ["V2-T2", "V1-T1"], 1],
  ["nothing", [], 1],
])("the violations of a reader that has seen %s", (_, versions, wanted) => {
  const events = versions.map((version) => ({ subject: "s", version }));
  expect(unpublishedSurvivors(new Map([["s", ["V1-T1", "V2-T2"]]]), events, "it")).toHaveLength(wanted);
});
