import type { NewReport } from "./health.ts";

export const at = (minute: number) => new Date(Date.UTC(2026, 0, 1, 0, minute));

export function anAlert(id: string, target?: string, rest = {}) {
  return { id, target, message: `${id} is unwell`, classifications: ["Hardware"], ...rest };
}

export function aReport(source: string, alerts = [], successes = []): NewReport {
  return { source, alerts, successes };
}

/** Each detector is named with what it reads. */
export function detectors(source: string, readings: Record<string, "wet" | "dry" | "unreadable">): NewReport {
  const those = (reading: string) => Object.keys(readings).filter((name) => readings[name] === reading);
  const alerts = (reading: string, classification: string) =>
    those(reading).map((name) => anAlert("Detector", name, { classifications: [classification] }));
  return aReport(
    source,
    [...alerts("wet", "LeakDetector"), ...alerts("unreadable", "SensorFailure")],
    those("dry").map((target) => ({ id: "Detector", target })),
  );
}
