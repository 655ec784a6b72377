import { createLogger, followAccess, followLogins, runService, startService } from "@signalbox/service";
import {
  accessFiles,
  componentManagerProblems,
  componentManagerWarnings,
  consoleProblems,
  loadSettings,
  SettingsError,
} from "@signalbox/service/settings";
import { SERVICES, type ServiceName } from "./services.ts";

export async function serve(name: ServiceName | "console", config: string[], secrets?: string): Promise<void> {
  const { settings, warnings, originOf } = loadSettings(config, process.env, secrets);
  if (name === "component-manager" || name === "console") {
    for (const [key, cause] of (name === "console" ? consoleProblems : componentManagerProblems)(settings))
      throw new SettingsError(`${originOf(key)}: ${key}: ${cause}`);
  }
  if (name === "component-manager") warnings.push(...componentManagerWarnings(settings, originOf));
  const log = createLogger(name, settings.signalbox.log_level);
  // People send this to every replica after renewing a certificate. Node would end at once, with calls in flight.
  process.on("SIGHUP", () =>
    log.info(
      "SIGHUP is ignored: certificates, roles and logins reload by themselves, and other settings need a restart",
    ),
  );
  // Under a supervisor the warnings are left out, because it has shown them already.
  if (!process.send) for (const warning of warnings) log.warn(warning);
  // The API looks the rules up in the settings at each call.
  using _access =
    name === "component-manager"
      ? followAccess(accessFiles(config, secrets), log, (rules) => Object.assign(settings.signalbox.access, rules))
      : undefined;
  await runService(name, settings, async () =>
    name === "console"
      ? (await import("@signalbox/console")).startConsole(settings)
      : startService(name, settings, (await SERVICES[name].load()).main, log, (context) =>
          followLogins(name, context, { config, secrets }),
        ),
  );
}
