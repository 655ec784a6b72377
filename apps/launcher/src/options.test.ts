import { afterEach, expect, test, vi } from "vitest";
import { buildProgram } from "./program.ts";

afterEach(() => vi.unstubAllEnvs());

const withDescendants = (command) => [command, ...command.commands.flatMap(withDescendants)];

function quietCommands() {
  const commands = withDescendants(buildProgram());
  for (const command of commands) command.exitOverride().configureOutput({ outputError() {} });
  return commands;
}

/** Two different values for each kind that an option may take. */
const SAMPLES = [
  ["1", "2"],
  ["1m", "2m"],
  ["a=1", "b=2"],
];

test("no option of any command drops a repeated value", () => {
  const options = quietCommands().flatMap((command, index) =>
    command.options.filter(({ required, optional }) => required || optional).map((option) => ({ index, option })),
  );
  expect(options.length).toBeGreaterThan(100);
  const dropping = options.filter(({ index, option }) => {
    const parse = (values: string[]) => {
      const command = quietCommands()[index];
      try {
        command.parseOptions(values.flatMap((value) => [option.long, value]));
        return JSON.stringify(command.getOptionValue(option.attributeName()));
      } catch {
        return undefined;
      }
    };
    const pair = [option.argChoices?.slice(0, 2) ?? [], ...SAMPLES].find(
      (values) => values.length === 2 && values.every((value) => parse([value]) !== undefined),
    );
    return pair && parse(pair) === parse(pair.slice(1));
  });
  expect(dropping.map(({ option }) => option.flags)).toEqual([]);
});

test.each([
  [
    ["--config", "a:1.toml", "--config", "b.toml"],
    ["a:1.toml", "b.toml"],
  ],
  [[], ["base.toml", "site.toml"]],
])("up %j has the site files %j", async (args, files) => {
  vi.stubEnv("SIGNALBOX_CONFIG", "base.toml:site.toml");
  const [program, ...commands] = quietCommands();
  const up = commands.find((command) => command.name() === "up").action(() => {});
  await program.parseAsync(["up", ...args], { from: "user" });
  expect(up.opts().config).toEqual(files);
});
