// Keeps the docs true to the command tree.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildProgram } from "./program.ts";

const DOCS = join(import.meta.dirname, "../../../docs");
const HEADING = "## Reference\n\n";

const cell = (text) => text.replaceAll("|", "\\|");
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());

function withDescendants(command) {
  const visible = command.createHelp().visibleCommands(command);
  return [command, ...command.commands.filter((each) => visible.includes(each)).flatMap(withDescendants)];
}

function section(command) {
  const help = command.createHelp();
  const rows = [
    ...help.visibleArguments(command).map((each) => [help.argumentTerm(each), help.argumentDescription(each)]),
    ...command.options.map((each) => [
      each.flags,
      `${each.mandatory ? "required: " : ""}${help.optionDescription(each)}`,
    ]),
  ];
  const usage = `${pathOf(command)} ${command.usage().replace("[options]", "").trim()}`.trim();
  const description = command
    .description()
    .replace(/^(.)(.*?)\.?$/, (_, first, rest) => `${first.toUpperCase()}${rest}.`);
  const aliases = command.aliases().map((alias) => ` Also \`${alias}\`.`);
  const table = rows.map(([term, meaning]) => `| \`${cell(term)}\` | ${cell(meaning)} |\n`).join("");
  return `### \`${usage}\`\n\n${description}${aliases.join("")}\n${table && `\n| Takes | Meaning |\n|---|---|\n${table}`}`;
}

test("docs/cli.md describes every command (run with -u to rewrite it)", async () => {
  const path = join(DOCS, "cli.md");
  const [guide] = (await readFile(path, "utf8")).split(HEADING);
  await expect(guide + HEADING + withDescendants(buildProgram()).map(section).join("\n")).toMatchFileSnapshot(path);
});

test.each(["cli", "first-rack", "inventory", "events", "identity", "operating", "upgrades", "rollouts"])(
  "every example in docs/%s.md parses",
  async (page) => {
    const blocks = (await readFile(join(DOCS, `${page}.md`), "utf8")).match(/```sh\n.*?```/gs).join("\n");
    const examples = [...blocks.matchAll(/(?<!\.)\bsignalbox ([^|#)\n]*)/g)].map(([, line]) => line);
    expect(examples).not.toEqual([]);
    for (const line of examples) {
      const program = buildProgram();
      const ran = [];
      for (const command of withDescendants(program)) {
        command.exitOverride();
        if (command.commands.length === 0) command.action(() => void ran.push(command));
      }
      await program.parseAsync(line.match(/'[^']*'|"[^"]*"|\S+/g), { from: "user" });
      expect(ran, line).toHaveLength(1);
    }
  },
);
