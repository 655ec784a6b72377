import type { Command } from "commander";
import { action } from "../kit/action.ts";
import { list, milliseconds, oneValue } from "../kit/options.ts";

type Kind = "switch" | "rack";

/** `selecting` adds the arguments and options that choose this kind of object. */
export function addHealthCommands(parent: Command, kind: Kind, selecting: (command: Command) => Command): void {
  const plural = kind === "switch" ? "switches" : "racks";
  selecting(
    parent.command("health").description(`list the health of ${plural}; for those named, with alerts and sources`),
  )
    .option("--not-healthy", "only those that leak, have an alert, or are unknown")
    .action(action(async () => (await import("./views.ts")).health(kind)));
  parent
    .command("health-history")
    .description(`list how a ${kind}'s alerts have changed`)
    .argument(`<${kind}>`, kind === "switch" ? "as for history" : "its id")
    .option("--since <duration>", "only the changes of this long, such as 12h", milliseconds)
    .action(action(async () => (await import("./views.ts")).history(kind)));

  const reports = parent.command("health-report").description("add a health report of your own, or remove one");
  selecting(reports.command("add").description("store a report, in place of its source's last one"))
    .requiredOption("--source <name>", "who or what says so, such as a ticket", oneValue)
    .option("--alert <id>", "what is wrong, in a word such as BadCable", oneValue)
    .option("--target <part>", "with --alert: the part that it is about", oneValue)
    .option("--message <text>", "with --alert: what a person should know", oneValue)
    .option("--classification <names>", "with --alert: such as SuppressExternalAlerting", list)
    .option("--replace", "hide every other source's alerts, except leaks, until this report is removed")
    .action(action(async () => (await import("./reports.ts")).add(kind)));
  selecting(reports.command("remove").description("remove a source's report; Signalbox's own come back if still true"))
    .requiredOption("--source <name>", "as `health` lists it", oneValue)
    .option("--all", `from all ${plural} that have one`)
    .action(action(async () => (await import("./reports.ts")).remove(kind)));
}
