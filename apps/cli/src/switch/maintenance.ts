import { MaintenanceAction, type RequestMaintenanceRequest } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { readSecret } from "../kit/prompt.ts";
import { confirmAndRequest, type RequestOptions } from "../kit/requests.ts";
import type { Run } from "../kit/session.ts";

interface MaintenanceOptions extends SelectionOptions, RequestOptions {
  graceful?: boolean;
  direct?: boolean;
  domain?: string;
  bmcUsername?: string;
  bmcPasswordFile?: string;
  overrideIdentity?: boolean;
}

interface MaintenanceCommand {
  action: MaintenanceAction;
  /** The verb of the confirmation question. A command that disrupts nothing has none. */
  warning?: string;
  graceful?: MaintenanceCommand;
}

const COMMANDS = {
  "power-on": { action: MaintenanceAction.POWER_ON },
  "power-off": {
    action: MaintenanceAction.POWER_OFF,
    warning: "power off",
    graceful: { action: MaintenanceAction.GRACEFUL_SHUTDOWN, warning: "shut down" },
  },
  reset: {
    action: MaintenanceAction.RESTART,
    warning: "force a restart of",
    graceful: { action: MaintenanceAction.GRACEFUL_RESTART, warning: "restart" },
  },
  "power-cycle": { action: MaintenanceAction.POWER_CYCLE, warning: "cycle the power of" },
  "renew-certificate": { action: MaintenanceAction.CERTIFICATE, warning: "renew the certificates of" },
} satisfies Record<string, MaintenanceCommand>;

export type MaintenanceVerb = keyof typeof COMMANDS;

async function emergencyFields({
  bmcUsername: username,
  bmcPasswordFile,
  overrideIdentity,
  direct,
  graceful,
}: MaintenanceOptions): Promise<Pick<RequestMaintenanceRequest, "bmcLogin" | "overrideIdentity">> {
  if ((username || overrideIdentity) && (graceful || !direct))
    throw new CliError(`--${username ? "bmc-username" : "override-identity"} needs --direct, without --graceful`);
  if (bmcPasswordFile && !username) throw new CliError("--bmc-password-file needs --bmc-username");
  const bmcLogin = username ? { username, password: await readSecret("BMC's password", bmcPasswordFile) } : undefined;
  return { bmcLogin, overrideIdentity };
}

export function maintain(verb: MaintenanceVerb): Run<MaintenanceOptions> {
  return async (session) => {
    const { graceful, domain, overrideHolds, direct = verb === "power-cycle" } = session.options;
    if (domain !== undefined && !direct) throw new CliError("--domain needs --direct");
    const forced: MaintenanceCommand = COMMANDS[verb];
    const { action, warning } = (graceful && forced.graceful) || forced;
    const emergency = await emergencyFields(session.options);
    await confirmAndRequest(session, warning, (client, asked) =>
      client.switches.requestMaintenance({ ...asked, overrideHolds, action, direct, domainName: domain, ...emergency }),
    );
  };
}
