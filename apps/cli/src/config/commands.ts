import { type Command, Option } from "commander";
import { action } from "../kit/action.ts";
import { list, oneValue } from "../kit/options.ts";

const FILE = "-f, --file <file>";
const FILES = "YAML or JSON; - is standard input; may be repeated";

const files = (path: string, earlier: string[] = []): string[] => [...earlier, oneValue(path)];

/** The arguments and options that choose resources. */
function selectingResources(command: Command): Command {
  return command
    .argument("[kind]", "NvosSettings or CertificateRenewal, in any letter case")
    .argument("[name]", "the resource's name")
    .option("--switch <switch>", "only those of these switches, expected ones too", list)
    .option("--rack <rack>", "only those of switches in this rack", oneValue)
    .option("-l, --selector <labels>", "only those of switches whose labels match", list);
}

export function addConfigCommands(program: Command): void {
  program
    .command("apply")
    .description("store the resources of these files, all or nothing")
    .requiredOption(FILE, FILES, files)
    .action(action(async () => (await import("./apply.ts")).apply));
  program
    .command("diff")
    .description("show what apply would change")
    .requiredOption(FILE, FILES, files)
    .option("--exit-code", "end with status 2 if anything would change")
    .action(action(async () => (await import("./apply.ts")).diff));
  selectingResources(program.command("get").description("list resources, and how each stands"))
    .option("--not-ready", "only those that are not Ready")
    .addOption(new Option("--yaml", "print them as a file that apply takes"))
    .action(action(async () => (await import("./get.ts")).get));
  selectingResources(
    program.command("delete").description("remove resources; what they have set stays on the switches"),
  )
    .option(FILE, "those that these files declare", files)
    .action(action(async () => (await import("./change.ts")).deleteResources));
  selectingResources(program.command("pause").description("hold resources back; see also switch pause and rack pause"))
    .requiredOption("--reason <text>", "why, for whoever finds them paused", oneValue)
    .action(action(async () => (await import("./change.ts")).pause));
  selectingResources(program.command("unpause").description("let paused resources go on")).action(
    action(async () => (await import("./change.ts")).unpause),
  );
}
