import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addInventoryCommands } from "./inventory/commands.ts";
import { withoutArgumentValues } from "./kit/errors.ts";
import { addGlobalOptions } from "./kit/options.ts";
import { note } from "./kit/output.ts";
import { addSiteCommands } from "./site/commands.ts";

/** The tree of commands. Help, completion and the reference in docs/cli.md are all read from it. */
export function buildProgram(): Command {
  const program = new Command("signalbox")
    .description("Takes NVLink switches from racked to ready, and keeps them so.")
    .version(manifest.version)
    .configureOutput({ outputError: (text) => note(withoutArgumentValues(text).trimEnd().split("\n")) });
  addGlobalOptions(program);

  program.commandsGroup("Run a site:");
  addSiteCommands(program);
  program.commandsGroup("Operate a site:");
  addInventoryCommands(program);
  return program;
}
