import type { Command } from "commander";
import { configOption, siteSecretsOption } from "../options.ts";

export function addCheckCommand(program: Command): void {
  program
    .command("check")
    .description("find mistakes in a site's set-up and inventory, and say what an import would send; it only reads")
    .argument("[inventory...]", "the files that you mean to import")
    .addOption(configOption().makeOptionMandatory())
    .addOption(siteSecretsOption())
    .option("--adopt", "judge the inventory for `import --adopt`")
    .option("--trust-nvos", "send NVOS its login even if its certificate cannot be verified, as a new tray's cannot")
    .action(async (files: string[], _options: unknown, command: Command) => {
      await (await import("./check.ts")).check(files, command.optsWithGlobals());
    });
}
