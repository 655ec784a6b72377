import { cannot, PASSWORD_FAMILIES, type PasswordFamily } from "@signalbox/model";
import type { Settings } from "@signalbox/service/settings";
import { invalid, quoted } from "../refusals.ts";

export function readFamily(field: string, text: string): PasswordFamily {
  const family = PASSWORD_FAMILIES.find((known) => known === text);
  if (!family) throw invalid(field, `${quoted(text)} is neither bmc nor nvos`);
  return family;
}

export function whyNoNvosRotation({ component_manager: manager }: Settings): string | undefined {
  return cannot(manager?.nv_switch_backend, "password");
}

/** Whether devices take up a published version without being forced. */
export function isEnabled(settings: Settings, family: PasswordFamily): boolean {
  return family === "bmc" ? settings.bmc_rotation_enabled : !whyNoNvosRotation(settings);
}
