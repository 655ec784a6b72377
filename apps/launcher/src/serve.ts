import { createLogger, runService, startService } from "@signalbox/service";
import { componentManagerProblems, consoleProblems, loadSettings, SettingsError } from "@signalbox/service/settings";
import { SERVICES, type ServiceName } from "./services.ts";

export async function serve(name: ServiceName | "console", config: string, secrets?: string): Promise<void> {
  const { settings, warnings } = loadSettings(config, process.env, secrets);
  if (name === "component-manager" || name === "console") {
    for (const [key, cause] of (name === "console" ? consoleProblems : componentManagerProblems)(settings))
      throw new SettingsError(`${config}: ${key}: ${cause}`);
  }
  // Under a supervisor the warnings are left out, because it has shown them already.
  if (!process.send) for (const warning of warnings) createLogger(name, settings.signalbox.log_level).warn(warning);
  await runService(name, settings, async () =>
    name === "console"
      ? (await import("@signalbox/console")).startConsole(settings)
      : startService(name, settings, (await SERVICES[name].load()).main),
  );
}
