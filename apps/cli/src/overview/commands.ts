import { type Command, Option } from "commander";
import { action } from "../kit/action.ts";
import { list, oneValue } from "../kit/options.ts";
import { addExplain } from "../switch/commands.ts";

export function addOverviewCommands(program: Command): void {
  program
    .command("status")
    .description("show the site at a glance")
    .action(action(async () => (await import("./status.ts")).status));
  addExplain(program);

  const from = new Option("--from <point>", "every retained event, each switch's newest, or only what comes from now");
  const user = new Option("--events-user <name>", "its login; the password is read from SIGNALBOX_EVENTS_PASSWORD");
  program
    .command("events")
    .description("print lifecycle events")
    .argument("[switch]", "only this switch's")
    .option("--rack <rack>", "only those of this rack and its switches", oneValue)
    .option("--phase <phases>", "only switches' transitions with these phases, such as Running,Failed", list)
    .option(
      "--topic <topics>",
      "state, conditions, details, health, attention, versions or all (default: all; with --json the first two)",
      list,
    )
    .option("-f, --follow", "go on printing new events")
    .addOption(from.choices(["start", "newest", "now"]).default("start"))
    .addOption(new Option("--events-url <url>", "a site's NATS, in place of --data").env("SIGNALBOX_EVENTS_URL"))
    .addOption(user.env("SIGNALBOX_EVENTS_USER").default("subscriber"))
    .action(action(async () => (await import("./events.ts")).events));
}
