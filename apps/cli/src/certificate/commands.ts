import type { Command } from "commander";
import { action } from "../kit/action.ts";
import { limitOption, list, milliseconds, oneValue, selecting } from "../kit/options.ts";

export function addCertificateCommands(program: Command): void {
  const certificate = program.command("certificate").description("see the certificates of the site and its switches");
  selecting(certificate.command("list").description("list the certificates in use, those that expire soonest first"))
    .option("--kind <kinds>", "only these: ca, server, client, nvos or bmc", list)
    .option(
      "--expires-within <duration>",
      "only those, as in 30d; the status is 1 if there are any, or else 2 if a switch's is unknown",
      milliseconds,
    )
    .option("--secrets <dir>", "the folder that init wrote, for the clients that have not connected", oneValue)
    .addOption(limitOption())
    .action(action(async () => (await import("./certificates.ts")).list));
}
