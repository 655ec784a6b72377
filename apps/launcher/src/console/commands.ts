import { action } from "@signalbox/cli/kit/action";
import { oneValue } from "@signalbox/cli/kit/options";
import { type Command, Option } from "commander";

export function addConsoleCommands(program: Command): void {
  const console = program.command("console").description("manage who may log in to the web console");
  const add = (name: string, description: string): Command =>
    console
      .command(name)
      .description(description)
      .option("--file <file>", "the file of logins (default: that of the site in the data folder)", oneValue);

  add("add-login", "add a login, or give one a new password and role")
    .argument("<name>", "the person's name in the audit record")
    .addOption(
      new Option("--role <role>", "what they may do").choices(["viewer", "operator", "admin"]).default("viewer"),
    )
    .option("--password-file <file>", "holds the password (default: standard input, or a prompt)", oneValue)
    .action(action(async () => (await import("./logins.ts")).addLogin));
  add("remove-login", "remove a login, and end its sessions")
    .argument("<name>")
    .action(action(async () => (await import("./logins.ts")).remove));
  add("logins", "list the logins").action(action(async () => (await import("./logins.ts")).list));
  add("replace-session-key", "replace the key that signs sessions, which ends them all").action(
    action(async () => (await import("./logins.ts")).replaceKey),
  );
  console
    .command("end-sessions")
    .description("end all of one person's sessions, through the API; they can log in again")
    .argument("<name>", "as in the audit record: a local login, or sso:NAME")
    .action(action(async () => (await import("./sessions.ts")).endSessions));
}
