// Only declarations: each action loads its own code, so that operator commands start fast.
import type { Command } from "commander";

export function addSecretsCommands(program: Command): void {
  const secrets = program.command("secrets").description("replace the secrets that `init` made, while the site runs");
  const rotate = secrets.command("rotate").description("replace one kind of secret");
  const add = (name: string, description: string): Command =>
    rotate.command(name).description(description).argument("<dir>", "the folder that `init` wrote");

  add("postgres", "give the logins to PostgreSQL new passwords");

  add("nats", "give the logins to NATS new passwords");
}
