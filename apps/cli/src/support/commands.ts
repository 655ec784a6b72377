import type { Command } from "commander";
import { action } from "../kit/action.ts";
import { oneValue, selecting } from "../kit/options.ts";

export function addSupportCommand(program: Command): void {
  selecting(program.command("support-bundle"))
    .description("write one archive for a support case, about some switches, a rack or the whole site")
    .option("-o, --output <file>", "the ZIP file to write, which must not exist yet", oneValue)
    .option("--bmc-dump", "add each BMC's own dump, which is not screened for secrets")
    .option("--tech-support", "have each NVOS write its tech-support file, and say where to fetch it")
    .action(action(async () => (await import("./bundle.ts")).supportBundle));
}
