import type { Command } from "commander";
import { action } from "../kit/action.ts";

const SWITCH = "a name, a serial number or a MAC";

export function addDhcpCommands(program: Command): void {
  const dhcp = program.command("dhcp").description("see leases, and join a DHCP server to the site");
  dhcp
    .command("leases")
    .description("list the leases that DHCP servers have reported")
    .argument("[switch]", `only this switch's: ${SWITCH}`)
    .action(action(async () => (await import("./dhcp.ts")).leases));

  const suppression = program.command("suppression").description("see and lift what keeps retired switches out");
  suppression
    .command("list")
    .alias("ls")
    .description("list the MACs that discovery and DHCP leave alone")
    .argument("[switch]", `only this switch's: ${SWITCH}`)
    .action(action(async () => (await import("./dhcp.ts")).listSuppressed));
  suppression
    .command("lift")
    .description("let switches take leases and be discovered again")
    .argument("<switch...>", SWITCH)
    .action(action(async () => (await import("./dhcp.ts")).lift));
}
