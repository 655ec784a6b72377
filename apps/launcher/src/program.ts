import { addOperatorCommands, createRootCommand } from "@signalbox/cli";
import { warnOfRepeatedValues } from "@signalbox/cli/kit/options";
import type { Command } from "commander";
import { addSiteCommands } from "./commands.ts";
import { addConsoleCommands } from "./console/commands.ts";
import { addDhcpAdapterCommands } from "./dhcp/commands.ts";

/** The whole tree of commands. Help, completion and the reference in docs/cli.md are all read from it. */
export function buildProgram(): Command {
  const program = createRootCommand();
  program.commandsGroup("Run a site:");
  addSiteCommands(program);
  addConsoleCommands(program);
  addOperatorCommands(program);
  addDhcpAdapterCommands(program);
  warnOfRepeatedValues(program);
  return program;
}
