// `signalbox check`. It starts nothing, and every call that it makes only reads.
import { EXIT_FAILED } from "@signalbox/cli/kit/errors";
import { note, print, printJson } from "@signalbox/cli/kit/output";
import { count, someOf } from "@signalbox/cli/kit/text";
import { checkBackend } from "@signalbox/component-manager/check";
import { checkSingleSignOn } from "@signalbox/console/check";
import { SettingsError } from "@signalbox/service/settings";
import { loadSiteFiles, type SiteFileOptions, type SiteFiles } from "../supervisor/site-files.ts";
import { checkOtherCertificates } from "./certificates.ts";
import { checkInventory } from "./inventory.ts";
import { type Report, reportOf } from "./report.ts";
import { screenOf } from "./screen.ts";
import { checkServers } from "./servers.ts";
import { checkSiteFile } from "./site-file.ts";
import { checkTrays, type TrayOptions } from "./trays.ts";

export interface CheckOptions extends SiteFileOptions, TrayOptions {
  data: string;
  json?: boolean;
}

async function checkAll(inventoryFiles: string[], options: CheckOptions): Promise<Report> {
  const { config, data } = options;
  let files: SiteFiles;
  try {
    files = loadSiteFiles(options);
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    const summary = `${someOf(config)}, without which nothing else can be checked`;
    return reportOf({ settings: { summary, findings: [{ code: "settingsInvalid", message: error.message }] } });
  }

  const { settings } = files;
  await using cleanUp = new AsyncDisposableStack();
  const { oidc } = settings.signalbox.console;
  const [siteFile, servers, backend, sso] = await Promise.all([
    checkSiteFile(files, config, data),
    checkServers(files, data, cleanUp),
    checkBackend(settings),
    oidc && checkSingleSignOn(oidc),
  ]);
  const site = { settings: siteFile, ...servers, backend, sso, certificates: checkOtherCertificates(settings) };
  if (inventoryFiles.length === 0) return reportOf(site);

  const { db } = servers.postgres;
  const { review, ...inventory } = await checkInventory(inventoryFiles, settings, db);
  if (!review?.switches.length) return reportOf({ ...site, inventory });
  if (process.stderr.isTTY) note(`Asking ${count(review.switches.length, "tray")}…`);
  const { trays, ...ports } = await checkTrays(review, { settings, db, vault: servers.vault }, options);
  return reportOf({ ...site, inventory, ...ports }, trays);
}

export async function check(inventoryFiles: string[], options: CheckOptions): Promise<void> {
  const report = await checkAll(inventoryFiles, options);
  if (options.json) printJson(report);
  else print(screenOf(report));
  if (!report.ok) process.exitCode = EXIT_FAILED;
}
