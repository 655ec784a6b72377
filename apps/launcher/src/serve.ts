import { createLogger, followAccess, followLogins, runService, startService } from "@signalbox/service";
import {
  API_RULES,
  accessFiles,
  CONSOLE_RULES,
  componentManagerProblems,
  componentManagerWarnings,
  consoleProblems,
  loadSettings,
  type RuleSet,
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
  // The API and the console look the rules up in the settings at each call.
  const follow = (set: RuleSet, into: object | undefined): Disposable | undefined =>
    into && followAccess(set, accessFiles(config, secrets), log, (rules) => Object.assign(into, rules));
  using _access = name === "component-manager" ? follow(API_RULES, settings.signalbox.access) : undefined;
  using _roles = name === "console" ? follow(CONSOLE_RULES, settings.signalbox.console.oidc) : undefined;
  await runService(name, settings, async () =>
    name === "console"
      ? (await import("@signalbox/console")).startConsole(settings)
      : startService(name, settings, (await SERVICES[name].load()).main, log, (context) =>
          followLogins(name, context, { config, secrets }),
        ),
  );
}
