import type { Command } from "commander";
import { action } from "../kit/action.ts";
import { oneValue, selecting } from "../kit/options.ts";

export function addVersionsCommand(program: Command): void {
  selecting(program.command("versions").description("show which firmware and NVOS versions the switches run"))
    .option("--manifest <file>", "show which switches differ from this firmware manifest, and in what", oneValue)
    .option("--profile <name>", "the same, for the manifest that this rack profile names", oneValue)
    .option("--csv", "print a row for each component of each switch")
    .action(action(async () => (await import("./versions.ts")).versions));
}
