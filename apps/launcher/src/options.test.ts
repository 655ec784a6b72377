import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { buildProgram } from "./program.ts";
import { loadSiteFiles } from "./supervisor/site-files.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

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

test("no option of any command drops a repeated value without a word", () => {
  const warn = vi.spyOn(process.stderr, "write").mockReturnValue(true);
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
    warn.mockClear();
    return pair && parse(pair) === parse(pair.slice(1)) && warn.mock.calls.length === 0;
  });
  expect(dropping.map(({ option }) => option.flags)).toEqual([]);
});

test("as in 0.1.0, the last of two values counts, unless the option selects what is changed", async () => {
  const warn = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const [program, ...commands] = quietCommands();
  const up = commands.find((command) => command.name() === "up").action(() => {});
  const run = (line: string) => program.parseAsync(line.split(" "), { from: "user" });
  await run("--data a up --config c --replicas 1 --replicas 2 --data b");
  expect(up.optsWithGlobals()).toMatchObject({ data: "b", replicas: 2 });
  expect(warn.mock.calls.flat()).toEqual(
    ["--data", "--replicas"].map((flag) => `warning: ${flag} is given more than once, and only the last counts\n`),
  );
  await expect(run("switch list --rack a --rack b")).rejects.toThrow("can be given only once");
});

test("to up, a SIGNALBOX_SECRETS that names one service's folder is that of its services, as in 0.1.0", async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), "signalbox-options-"));
  const options = { config: [join(folder.path, "site.toml")], secrets: folder.path };
  await writeFile(options.config[0], 'listen_mode = "plaintext_http2"');
  await writeFile(join(folder.path, "secrets.toml"), "");
  expect(() => loadSiteFiles(options)).toThrow("is one service's folder");
  vi.stubEnv("SIGNALBOX_SECRETS", folder.path);
  const { settings, secrets, serviceSecrets } = loadSiteFiles(options);
  expect([settings.listen_mode, secrets, serviceSecrets]).toEqual(["plaintext_http2", undefined, folder.path]);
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
