import { createLogger, runService } from "@signalbox/service";
import { componentManagerProblems, loadSettings, SettingsError } from "@signalbox/service/settings";
import { SERVICES, type ServiceName } from "./services.ts";

export async function serve(name: ServiceName, config: string, secrets?: string): Promise<void> {
  const { settings, warnings } = loadSettings(config, process.env, secrets);
  if (name === "component-manager") {
    for (const [key, cause] of componentManagerProblems(settings))
      throw new SettingsError(`${config}: ${key}: ${cause}`);
  }
  // A supervisor has shown them already.
  if (!process.send) for (const warning of warnings) createLogger(name, settings.signalbox.log_level).warn(warning);
  await runService(name, settings, (await SERVICES[name].load()).main);
}
