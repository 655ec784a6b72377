import type { Command } from "commander";
import { action } from "../kit/action.ts";
import { repeatable } from "../kit/options.ts";

export function addPolicyCommands(program: Command): void {
  const policies = program
    .command("policy")
    .description("see how racks stand under the FirmwarePolicies that apply stores");
  policies
    .command("list")
    .alias("ls")
    .description("list the policies, with how many racks match each")
    .action(action(async () => (await import("./policies.ts")).list));
  policies
    .command("show")
    .description("show a policy, and its racks that do not match")
    .argument("<policy>", "its name")
    .action(action(async () => (await import("./policies.ts")).show));
  repeatable(policies.command("resume"))
    .description("let a policy that waits for a person go on, with a new rollout")
    .argument("<policy>", "its name")
    .action(action(async () => (await import("./policies.ts")).resume));
}
