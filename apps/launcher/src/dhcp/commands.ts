import { action } from "@signalbox/cli/kit/action";
import type { Command } from "commander";

/** `dhcp serve` and `dhcp kea` load the DHCP adapter, so the launcher adds them to the operator's `dhcp` command. */
export function addDhcpAdapterCommands(program: Command): void {
  const dhcp = program.commands.find((command) => command.name() === "dhcp");
  if (!dhcp) throw new Error("the operator's commands must be added before dhcp serve");
  dhcp
    .command("serve")
    .description("run dnsmasq, report its leases and refusals, and have it follow the suppression list")
    .argument("<dnsmasq-option...>", "after --, such as --interface=eth1 --dhcp-range=10.20.0.10,10.20.255.250,10m")
    .requiredOption("--dir <dir>", "where the leases and the suppression list are kept")
    .option("--name <name>", "what the site calls this server, if not the host's name")
    .option("--dnsmasq <program>", "the program to run", "dnsmasq")
    .action(action(async () => (await import("./serve.ts")).serve));
  dhcp
    .command("kea")
    .description("report the leases and refusals of a running Kea, and have it follow the suppression list")
    .requiredOption("--socket <path>", "Kea's control socket")
    .requiredOption("--class-file <file>", "the file that Kea's client-classes includes, which gets the list")
    .option("--name <name>", "what the site calls this server, if not the host's name")
    .action(action(async () => (await import("./serve.ts")).kea));
}
