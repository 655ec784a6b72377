import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addAuditCommand } from "./audit/commands.ts";
import { addCertificateCommands } from "./certificate/commands.ts";
import { addCompletionCommands } from "./completion/commands.ts";
import { addConfigCommands } from "./config/commands.ts";
import { addContextCommands } from "./context/commands.ts";
import { addCredentialCommands } from "./credential/commands.ts";
import { addDhcpCommands } from "./dhcp/commands.ts";
import { addInventoryCommands } from "./inventory/commands.ts";
import { withoutArgumentValues } from "./kit/errors.ts";
import { addGlobalOptions } from "./kit/options.ts";
import { note } from "./kit/output.ts";
import { addOperationCommands } from "./operation/commands.ts";
import { addOverviewCommands } from "./overview/commands.ts";
import { addPolicyCommands } from "./policy/commands.ts";
import { addRackCommands } from "./rack/commands.ts";
import { addRolloutCommands } from "./rollout/commands.ts";
import { addSupportCommand } from "./support/commands.ts";
import { addSwitchCommands } from "./switch/commands.ts";
import { addVaultCommands } from "./vault/commands.ts";
import { addVersionsCommand } from "./versions/commands.ts";

/** The root command and its global options, with no subcommand yet. */
export function createRootCommand(): Command {
  const program = new Command("signalbox")
    .description("Takes NVLink switches from racked to ready, and keeps them so.")
    .version(manifest.version)
    .configureOutput({ outputError: (text) => note(withoutArgumentValues(text).trimEnd().split("\n")) });
  addGlobalOptions(program);
  return program;
}

/** The commands that are clients of the API. Those that run a site are the launcher's. */
export function addOperatorCommands(program: Command): void {
  program.commandsGroup("Operate a site:");
  addOverviewCommands(program);
  addVersionsCommand(program);
  addInventoryCommands(program);
  addSwitchCommands(program);
  addRackCommands(program);
  addRolloutCommands(program);
  addPolicyCommands(program);
  addOperationCommands(program);
  addCredentialCommands(program);
  addCertificateCommands(program);
  addDhcpCommands(program);
  addVaultCommands(program);
  addAuditCommand(program);
  addSupportCommand(program);
  program.commandsGroup("Configure switches:");
  addConfigCommands(program);
  program.commandsGroup("Other:").helpCommand(true);
  addContextCommands(program);
  addCompletionCommands(program);
}
