// Only declarations: each action loads its own code, so that operator commands start fast.

import { action } from "@signalbox/cli/kit/action";
import { list, oneValue, waiting } from "@signalbox/cli/kit/options";
import { ROLES } from "@signalbox/model/roles";
import { Argument, type Command, type Option } from "commander";
import { CA_STEPS, type CaStep, PASSWORD_STEPS, type PasswordStep } from "../init/layout.ts";
import { configOption } from "../options.ts";

const serversOption = (): Option => configOption("; only for the addresses and CAs of the servers");

export function addSecretsCommands(program: Command): void {
  const secrets = program.command("secrets").description("replace the secrets that `init` made, while the site runs");
  const rotate = secrets.command("rotate").description("replace one kind of secret");
  const add = (name: string, description: string): Command =>
    rotate.command(name).description(description).argument("<dir>", "the folder that `init` wrote");

  addPasswordCommand(add("postgres", "give the logins to PostgreSQL new passwords"), "postgres").option(
    "--admin <user>",
    "for a server of your own: its administrator, whose password is read from PGPASSWORD",
    oneValue,
  );

  addPasswordCommand(add("nats", "give the logins to NATS new passwords"), "nats");

  add("keys", "give servers, services and clients a new key and certificate; a client's old key stops working")
    .argument("[name...]", "component-manager, postgres, nats, console, dhcp-adapter or a client; without any, all")
    .option("--dry-run", "only say what would change")
    .action(async (dir: string, names: string[], _options: unknown, command: Command) => {
      await (await import("./keys.ts")).rotateKeysCommand(dir, names, command.optsWithGlobals());
    });

  add("ca", "replace the site's CA in three steps: trust both, issue from the new one, drop the old one")
    .addArgument(new Argument("[step]", "without one, the first, or the one that ran last").choices(CA_STEPS))
    .addOption(serversOption())
    .option("--force", "with drop: go on although PostgreSQL or NATS cannot be asked for its certificate")
    .option("--dry-run", "only say what would change")
    .action(async (dir: string, step: CaStep | undefined, _options: unknown, command: Command) => {
      await (await import("./ca.ts")).rotateCaCommand(dir, step, command.optsWithGlobals());
    });

  add("vault-key", "replace the built-in vault's key in two steps: add a new one, drop the old one")
    .addArgument(
      new Argument("[step]", "drop asks the API whether the old keys are still needed")
        .choices(["add", "drop"])
        .default("add"),
    )
    .option("--dry-run", "only say what would change")
    .action(action(async () => (await import("./vault-key.ts")).rotateVaultKey));

  addAccessCommands(secrets);
  addSubscriberCommands(secrets);
}

/** For a command that may have to wait for a server. */
function proceeding(command: Command): Command {
  return waiting(command)
    .addOption(serversOption())
    .option("--dry-run", "only say what would change, or what stands in the way");
}

function addPasswordCommand(command: Command, server: "postgres" | "nats"): Command {
  const step = new Argument("[step]", "start hands the new passwords out, and finish retires the old ones");
  return proceeding(command)
    .addArgument(step.choices(PASSWORD_STEPS).default("start"))
    .option("--only <logins>", "with start: only these logins, as --dry-run lists them", list)
    .option("--force", "with finish: also cut off those who still use an old password")
    .action(async (dir: string, which: PasswordStep) => {
      await (await import("./passwords.ts")).rotatePasswords(server, dir, which, command.optsWithGlobals());
    });
}

function addSubscriberCommands(secrets: Command): void {
  const subscriber = secrets.command("subscriber").description("give programs that read events logins of their own");
  const add = (name: string, description: string): Command =>
    subscriber.command(name).description(description).argument("<dir>", "the folder that `init` wrote");

  proceeding(add("add", "give a subscriber a login, an account and consumers of its own"))
    .argument("<name>")
    .action(async function (dir: string, name: string) {
      await (await import("./subscribers.ts")).addSubscriber(dir, name, this.optsWithGlobals());
    });
  add("list", "list the subscribers, with their users and consumers").action(async function (dir: string) {
    await (await import("./subscribers.ts")).listSubscribers(dir, this.optsWithGlobals());
  });
  proceeding(add("remove", "end a subscriber's login and connections, and delete its consumers"))
    .argument("<name>")
    .action(async function (dir: string, name: string) {
      await (await import("./subscribers.ts")).removeSubscriber(dir, name, this.optsWithGlobals());
    });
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
