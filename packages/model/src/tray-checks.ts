// What Validating finds wrong with a tray's condition (X11).
import type { SwitchRecord } from "./switch-record.ts";

export interface TrayCondition {
  powerState: string | null;
  health: string | null;
}

const CRITICAL = "the tray's health is Critical";

/** `earlier` are the faults found before. A health that could not be read does not clear one. */
export function trayFaults({ powerState, health }: TrayCondition, earlier: readonly string[] = []): string[] {
  const isCritical = health ? health.toLowerCase() === "critical" : earlier.includes(CRITICAL);
  return [
    ...(powerState === "on" ? [] : [`the tray is not on: its power state is ${powerState}`]),
    ...(isCritical ? [CRITICAL] : []),
  ];
}

export function validatingFaults({ findings }: Pick<SwitchRecord, "findings">): string[] {
  return findings.flatMap(({ step, message }) => (step === "Validating" ? message : []));
}

/**
 * Whether the explorer's reading of the BMC speaks against what Validating found. A tray that passed is not judged
 * again, since what goes wrong with it later is a matter of health and power, and not of bring-up.
 */
export function outdatesFindings(
  record: Pick<SwitchRecord, "findings">,
  reading: (TrayCondition & { reachable: boolean | null }) | null | undefined,
): boolean {
  const earlier = validatingFaults(record);
  if (earlier.length === 0 || !reading?.reachable) return false;
  return trayFaults(reading, earlier).join() !== earlier.join();
}
