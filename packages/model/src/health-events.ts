// The JSON of HealthEvent in proto/signalbox/v1/events.proto.
import type { HealthAlert } from "./health.ts";

/** How every event about a switch or a rack begins. A rack's has no `switch_id` or `switch_name`. */
export interface EventHeader {
  switch_id?: string;
  switch_name?: string;
  rack_id: string | null;
  timestamp: string;
  version: string;
}

export interface HealthEvent extends EventHeader {
  /** Those of the aggregate. */
  alerts: HealthAlert[];
  /** Also when a replacement hides the alert. */
  leaking: boolean;
}
