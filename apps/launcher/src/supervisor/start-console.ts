import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { createLoginsIfAbsent } from "@signalbox/console/logins";
import { CONSOLE_RULES, formatAddress } from "@signalbox/service/settings";
import { consoleLoginsIn } from "./data-folder.ts";
import { passAccessOn } from "./pass-access-on.ts";
import type { SitePlan } from "./site-plan.ts";
import type { Supervisor } from "./supervisor.ts";

/** Undefined when the API wants a certificate, and the console has none. It is given no login to a server. */
export async function startConsole(
  supervisor: Supervisor,
  plan: SitePlan,
  argsOf: (service: string) => string[],
): Promise<{ url: string; loginsFile: string } | undefined> {
  const { api, tls, logins_file, oidc } = plan.settings.signalbox.console;
  if (plan.settings.listen_mode === "tls" && !api.cert_file) {
    supervisor.log.warn("the console is not started, because signalbox.console.api.cert_file is not set");
    return undefined;
  }
  const ownLogins = consoleLoginsIn(supervisor.folder.path);
  const loginsFile = logins_file ? resolve(logins_file) : ownLogins;
  if (loginsFile !== ownLogins && existsSync(ownLogins))
    supervisor.log.warn(`the console's logins are in ${loginsFile}, so those in ${ownLogins} do not work`);
  if (oidc) await createLoginsIfAbsent(loginsFile);
  const roles = oidc ? await passAccessOn(supervisor, CONSOLE_RULES, plan.accessFilesOf("console")) : [];
  const args = (service: string): string[] => [...argsOf(service), ...roles];
  await supervisor.addServices(["console"], args, () => ({
    CARBIDE_API_METRICS_ENDPOINT: "127.0.0.1:0",
    SIGNALBOX_CONSOLE__LISTEN: "127.0.0.1:0",
    SIGNALBOX_CONSOLE__LOGINS_FILE: loginsFile,
    SIGNALBOX_CONSOLE__API__ADDRESS: formatAddress(api.address ?? plan.api.address),
  }));
  return { url: `${tls ? "https" : "http"}://${formatAddress(plan.console.address)}`, loginsFile };
}
