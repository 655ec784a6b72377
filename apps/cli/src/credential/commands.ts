import { type Command, Option } from "commander";
import { action } from "../kit/action.ts";
import { limitOption, oneValue, repeatable, selecting, waiting } from "../kit/options.ts";

const FAMILIES = [
  ["nvos", "NVOS"],
  ["bmc", "BMC"],
] as const;

function addRotationCommands(credential: Command): void {
  const load = (): Promise<typeof import("./rotate.ts")> => import("./rotate.ts");
  const rotate = credential.command("rotate").description("publish a new password, which each switch takes up in turn");
  const force = credential.command("force").description("rotate some switches first, or verify their logins");
  for (const [family, name] of FAMILIES) {
    repeatable(waiting(rotate.command(family)))
      .description(`give every switch a new ${name} password, which is generated unless you give one`)
      .option("--from-file <file>", "read the password from this file; with -, it is typed or piped in", oneValue)
      .addOption(new Option("--per-switch", "generate a password for each switch").conflicts("fromFile"))
      .option("--no-per-switch", "use one password, whatever signalbox.rotation.per_switch says")
      .option("--reason <text>", "why, for the status and the audit record", oneValue)
      .option("--dry-run", "say what would be published")
      .action(action(async () => (await load()).rotate(family)));
    waiting(selecting(force.command(family)))
      .description(`rotate these ${name} passwords now, even in quarantine; one that is current is only verified`)
      .option("--clear", "withdraw that request")
      .option("--dry-run", "list the switches")
      .action(action(async () => (await load()).force(family)));
  }
  waiting(selecting(credential.command("status")))
    .description("show how far each rotation is, the age of passwords, and each switch that lags and why")
    .addOption(new Option("--family <family>", "only these passwords").choices(["nvos", "bmc"]))
    .option("--all", "also list those that do not lag, as a selection does")
    .addOption(limitOption())
    .action(action(async () => (await import("./status.ts")).status));
}

export function addCredentialCommands(program: Command): void {
  const credential = program.command("credential").description("store, show, rotate and remove passwords and tokens");
  const set = credential.command("set").description("store a secret, typed at a prompt, piped in or read from a file");
  const remove = credential.command("delete").description("remove a secret");
  const load = (): Promise<typeof import("./credentials.ts")> => import("./credentials.ts");
  const nvos = (): Promise<typeof import("./nvos.ts")> => import("./nvos.ts");
  const bmc = ["<switch>", "a switch, or the BMC MAC of one that has not appeared"] as const;
  const fromFile = ["--from-file <file>", "read the secret from this file", oneValue] as const;

  set
    .command("site-bmc")
    .description("store the site-wide password that new BMCs are given until the first rotation")
    .option(...fromFile)
    .action(action(async () => (await load()).store("site-bmc")));
  set
    .command("bmc")
    .description("store the login that one BMC has now; the BMC itself is not changed")
    .argument(...bmc)
    .option("--username <name>", "the BMC's user", "root")
    .option(...fromFile)
    .action(action(async () => (await load()).store("bmc")));
  set
    .command("site-nvos")
    .description("store the NVOS password that trays fresh from the factory are given; no other switch is changed")
    .option(...fromFile)
    .action(action(async () => (await nvos()).storeSitePassword));
  set
    .command("nvos")
    .description("store the NVOS login that one switch has now; the switch itself is not changed")
    .argument("<switch>")
    .option("--username <name>", "the NVOS user", "admin")
    .option(...fromFile)
    .action(action(async () => (await nvos()).storeLogin));
  set
    .command("token")
    .description("store a token for firmware downloads")
    .argument("<name>", "what a rack profile's access_token_credential calls it")
    .option(...fromFile)
    .action(action(async () => (await load()).store("token")));

  const show = credential.command("show").description("print a secret");
  for (const [family, name] of FAMILIES)
    show
      .command(family)
      .description(`print the ${name} login that the vault has for one switch`)
      .argument("<switch>")
      .action(action(async () => (await import("./show.ts")).showLogin(family)));
  addRotationCommands(credential);

  remove
    .command("site-bmc")
    .description("remove the site-wide BMC password")
    .action(action(async () => (await load()).remove("site-bmc")));
  remove
    .command("bmc")
    .description("remove one BMC's stored login")
    .argument(...bmc)
    .action(action(async () => (await load()).remove("bmc")));
  remove
    .command("token")
    .description("remove a token")
    .argument("<name>")
    .action(action(async () => (await load()).remove("token")));
}
