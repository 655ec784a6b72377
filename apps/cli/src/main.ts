import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addSiteCommands } from "./site/commands.ts";

const program = new Command("signalbox").version(manifest.version);
// Global: read it in any command with `command.optsWithGlobals().data`.
program.option("--data <dir>", "the data folder of a site", process.env.SIGNALBOX_DATA ?? ".signalbox");
program.option("--json", "print JSON");
addSiteCommands(program);
await program.parseAsync();
