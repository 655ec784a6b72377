import type { Command } from "commander";
import { action } from "../kit/action.ts";
import { limitOption } from "../kit/options.ts";

export function addVaultCommands(program: Command): void {
  const vault = program.command("vault").description("see the vault's keys, and who used which secret");
  vault
    .command("keys")
    .description("list the keys in use, and how far a rotation has come")
    .action(action(async () => (await import("./vault.ts")).keys));
  vault
    .command("accesses")
    .description("list which service read or changed which path, newest first")
    .argument("[prefix]", "only paths that start with this")
    .addOption(limitOption())
    .action(action(async () => (await import("./vault.ts")).accesses));
}
