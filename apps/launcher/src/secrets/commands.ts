// Only declarations: each action loads its own code, so that operator commands start fast.
import { ROLES } from "@signalbox/model/roles";
import { Argument, type Command } from "commander";
import { CA_STEPS, type CaStep } from "../init/layout.ts";

export function addSecretsCommands(program: Command): void {
  const secrets = program.command("secrets").description("replace the secrets that `init` made, while the site runs");
  const rotate = secrets.command("rotate").description("replace one kind of secret");
  const add = (name: string, description: string): Command =>
    rotate.command(name).description(description).argument("<dir>", "the folder that `init` wrote");

  add("postgres", "give the logins to PostgreSQL new passwords");

  add("nats", "give the logins to NATS new passwords");

  add("keys", "give servers, services and clients a new key and certificate; a client's old key stops working")
    .argument("[name...]", "component-manager, postgres, nats, console, dhcp-adapter or a client; without any, all")
    .option("--dry-run", "only say what would change")
    .action(async (dir: string, names: string[], _options: unknown, command: Command) => {
      await (await import("./keys.ts")).rotateKeysCommand(dir, names, command.optsWithGlobals());
    });

  add("ca", "replace the site's CA in three steps: trust both, issue from the new one, drop the old one")
    .addArgument(new Argument("[step]", "without one, the first, or the one that ran last").choices(CA_STEPS))
    .option("--dry-run", "only say what would change")
    .action(async (dir: string, step: CaStep | undefined, _options: unknown, command: Command) => {
      await (await import("./ca.ts")).rotateCaCommand(dir, step, command.optsWithGlobals());
    });

  addAccessCommands(secrets);
}

function addAccessCommands(secrets: Command): void {
  const add = (name: "grant" | "deny" | "revoke", description: string): Command =>
    secrets
      .command(name)
      .description(description)
      .argument("<dir>", "the folder that `init` wrote")
      .option("--dry-run", "only say what would change")
      .action(async function () {
        const [dir = "", ...words] = this.args;
        await (await import("./access.ts")).accessCommand(name, dir, words, this.optsWithGlobals());
      });
  const name = ["<name>", "the common name or a URI of its certificate"] as const;

  add("grant", "give a client a role, and let it in again if it was denied")
    .argument(...name)
    .addArgument(new Argument("<role>").choices(ROLES))
    .option("--proxy", "it acts for people, as the console does");
  add("deny", "shut a client out, whichever certificate it has").argument(...name);
  add("revoke", "shut out the certificates of one key").argument(
    "<certificate>",
    "a certificate's file, or its KEY as `certificate list` shows it",
  );
}
