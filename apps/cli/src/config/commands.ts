import { type Command, Option } from "commander";
import { action } from "../kit/action.ts";
import {
  expectOption,
  limitOption,
  list,
  milliseconds,
  oneValue,
  repeatable,
  replaceOption,
  waiting,
} from "../kit/options.ts";

const FILE = "-f, --file <file>";
const FILES = "YAML or JSON, or a folder of them; - is standard input; may be repeated";

const files = (path: string, earlier: string[] = []): string[] => [...earlier, oneValue(path)];

/** The arguments and options that choose resources. */
function selectingResources(command: Command): Command {
  return command
    .argument("[kind]", "such as NvosSettings, in any letter case")
    .argument("[name]", "the resource's name")
    .option("--switch <switch>", "only those of these switches, expected ones too", list)
    .option("--rack <rack>", "only those of switches in this rack", oneValue)
    .option("-l, --selector <labels>", "only those of switches whose labels match", list)
    .option("--origin <id>", "only this declaration, and the resources that it keeps", oneValue)
    .option("--set <name>", "only the members of this set", oneValue);
}

/** The options that say what is to be applied. */
function applying(command: Command): Command {
  return command
    .requiredOption(FILE, FILES, files)
    .option("--set <name>", "the set that the documents belong to, such as a team or a repository", oneValue)
    .option("--prune", "also delete the members of the set that the files no longer name")
    .option("--allow-unmatched", "take a new selector although it matches no switch yet");
}

export function addConfigCommands(program: Command): void {
  repeatable(
    waiting(applying(program.command("apply").description("store the resources of these files, all or nothing"))),
  )
    .option("--dry-run", "only say what would be done")
    .action(action(async () => (await import("./apply.ts")).apply));
  applying(program.command("diff").description("show what apply would change"))
    .addOption(new Option("--live", "compare with the switches themselves, now, instead").conflicts("prune"))
    .addOption(
      new Option("--timeout <duration>", "with --live: what is not read by then is unknown; 2m unless given")
        .argParser(milliseconds)
        .implies({ live: true }),
    )
    .option("--exit-code", "end with status 2 if anything would change, or could not be read")
    .action(action(async () => (await import("./diff.ts")).diff));
  program
    .command("drift")
    .description("list the drift that was repaired, newest first")
    .argument("[switch...]", "only that of these switches")
    .option("--rack <rack>", "only that in this rack", oneValue)
    .option("--since <duration>", "only that of the last so long, such as 24h", milliseconds)
    .addOption(limitOption())
    .action(action(async () => (await import("./drift.ts")).drift));
  selectingResources(program.command("get").description("list resources, and how each stands"))
    .option("--not-ready", "only those that are not Ready")
    .option("--declared", "list the selectors and policies instead, with the switches that they cannot serve")
    .addOption(new Option("--yaml", "print them as a file that apply takes"))
    .action(action(async () => (await import("./get.ts")).get));
  selectingResources(
    repeatable(program.command("delete").description("remove resources; what they have set stays on the switches")),
  )
    .option(FILE, "those that these files declare", files)
    .action(action(async () => (await import("./change.ts")).deleteResources));
  selectingResources(program.command("pause").description("hold resources back; see also switch pause and rack pause"))
    .requiredOption("--reason <text>", "why, for whoever finds them paused", oneValue)
    .addOption(replaceOption())
    .action(action(async () => (await import("./change.ts")).pause));
  selectingResources(program.command("unpause").description("let paused resources go on"))
    .addOption(expectOption("each pause's id"))
    .action(action(async () => (await import("./change.ts")).unpause));
}
