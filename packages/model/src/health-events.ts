// The JSON of HealthEvent in proto/signalbox/v1/events.proto.
import type { HealthAlert } from "./health.ts";
import { isLeakAlert } from "./leaks.ts";

/** How every event about a switch or a rack begins. A rack's has no `switch_id` or `switch_name`. */
export interface EventHeader {
  switch_id?: string;
  switch_name?: string;
  /** Only in an event about the site itself. */
  site_part?: string;
  rack_id: string | null;
  timestamp: string;
  version: string;
  /** Only in the last event of a record that is gone. */
  removed?: true;
}

export interface HealthEvent extends EventHeader {
  /** Those of the aggregate. */
  alerts: HealthAlert[];
  /** Present if there are more than fit in an event. */
  alerts_omitted?: number;
  /** Also when a replacement hides the alert. */
  leaking: boolean;
}

/** NATS takes messages of up to 1 MiB, and one that it refuses would hold up the object's later events. */
const MAX_ALERT_CHARACTERS = 64 * 1024;

/** Leaks come first, so that they are the last to be left out. */
export function eventAlerts(all: HealthAlert[]): Pick<HealthEvent, "alerts" | "alerts_omitted"> {
  let room = MAX_ALERT_CHARACTERS;
  const alerts = [...all.filter(isLeakAlert), ...all.filter((alert) => !isLeakAlert(alert))].filter((alert) => {
    room -= JSON.stringify(alert).length;
    return room >= 0;
  });
  return alerts.length < all.length ? { alerts, alerts_omitted: all.length - alerts.length } : { alerts };
}
