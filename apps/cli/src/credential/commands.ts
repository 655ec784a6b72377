import type { Command } from "commander";
import { action } from "../kit/action.ts";
import { oneValue } from "../kit/options.ts";

export function addCredentialCommands(program: Command): void {
  const credential = program.command("credential").description("store, show and remove passwords and tokens");
  const set = credential.command("set").description("store a secret, typed at a prompt, piped in or read from a file");
  const remove = credential.command("delete").description("remove a secret");
  const load = (): Promise<typeof import("./credentials.ts")> => import("./credentials.ts");
  const nvos = (): Promise<typeof import("./nvos.ts")> => import("./nvos.ts");
  const bmc = ["<switch>", "a switch, or the BMC MAC of one that has not appeared"] as const;
  const fromFile = ["--from-file <file>", "read the secret from this file", oneValue] as const;

  set
    .command("site-bmc")
    .description("store the site-wide BMC password")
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

  credential
    .command("show")
    .description("print a secret")
    .command("nvos")
    .description("print the NVOS login that the vault has for one switch")
    .argument("<switch>")
    .action(action(async () => (await nvos()).showLogin));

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
