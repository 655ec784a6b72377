import { expect, test } from "vitest";
import { addOperatorCommands, createRootCommand } from "../program.ts";
import { candidates } from "./candidates.ts";

function buildProgram() {
  const program = createRootCommand();
  addOperatorCommands(program);
  return program;
}

const after = (line, program = buildProgram()) => candidates(program, line.split(" "));

test.each([
  ["sw", ["switch"]],
  ["__", []],
  ["sw power-o", ["power-on", "power-off"]],
  ["--data switch op c", ["cancel"]],
  ["--data = switch op c", ["cancel"]],
  ["switch firmware ", ["update", "status", "versions", "help"]],
  ["switch resume --d", ["--dry-run", "--data"]],
  ["events --from n", ["newest", "now"]],
  ["completion ", ["bash", "zsh", "fish"]],
  ["completion bash ", []],
  ["nonsense ", []],
])("%j", (line, words) => {
  expect(after(line).words).toEqual(words);
});

test("says which kind of value is due, and for which site", () => {
  expect(after("--data=/a switch reset one --wait ")).toMatchObject({ valueName: "switch", given: { data: "/a" } });
  expect(after("switch list --rack ").valueName).toBe("rack");
  expect(after("switch show one ").valueName).toBeUndefined();
});

test("a new command is completed with no further work", () => {
  const program = buildProgram();
  program.command("zebra").option("--stripes");
  expect([after("z", program).words, after("zebra --st", program).words]).toEqual([["zebra"], ["--stripes"]]);
});
