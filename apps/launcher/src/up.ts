import { aborted } from "node:util";
import { addContextLine } from "./context-line.ts";
import { untilStopped } from "./signals.ts";
import { checkDataFolder, claimDataFolder } from "./supervisor/data-folder.ts";
import type { SiteFileOptions } from "./supervisor/site-files.ts";
import { planSite } from "./supervisor/site-plan.ts";
import { startSite } from "./supervisor/start-site.ts";
import { Supervisor } from "./supervisor/supervisor.ts";
import { checkOneKey, checkSecretsAreNotForgotten } from "./supervisor/vault-key.ts";

export interface UpOptions extends SiteFileOptions {
  data: string;
  replicas: number;
}

export function up({ config, secrets, data, replicas }: UpOptions): Promise<void> {
  return untilStopped(async (signal) => {
    // The folder is checked first. A site that already runs here would otherwise be reported as a port in use.
    await checkDataFolder(data, "up");
    await using plan = await planSite({ config, secrets });
    checkSecretsAreNotForgotten(data, plan);
    await checkOneKey(data, plan);
    using folder = await claimDataFolder(data, "up");
    await using supervisor = await Supervisor.open({ folder, logs: "stdout", signal });
    for (const warning of plan.warnings) supervisor.log.warn(warning);

    const { api, console } = await startSite(supervisor, plan, replicas);
    supervisor.log.info({ api, console, data: folder.path }, "the site is serving");
    const line = addContextLine(plan.settings.sitename ?? "local", { data: folder.path });
    supervisor.log.info(`to reach it from any folder: ${line}`);
    await aborted(signal, signal);
    supervisor.log.info("stopping the site");
  });
}
