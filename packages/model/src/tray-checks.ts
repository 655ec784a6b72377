// What Validating finds wrong with a tray's condition (X11).
import { isFiller } from "./filler.ts";
import type { SwitchRecord } from "./switch-record.ts";

export interface TrayCondition {
  powerState: string | null;
  health: string | null;
}

/** For a serial number, a model or a part number, as people and devices write them. */
export function isSameLabel(a: string, b: string): boolean {
  return a.trim().toLowerCase() === b.trim().toLowerCase();
}

/** Undefined for the tray that the inventory declares, and where that has only filler for a serial number. */
export function whyUndeclared(serial: string, declared: string): string | undefined {
  if (isFiller(declared) || isSameLabel(serial, declared)) return undefined;
  return `the tray's serial number is ${serial}, but ${declared} is expected`;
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
