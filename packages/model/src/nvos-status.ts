// What NVOS says of its own parts (H25). It is shown and counted, and never raises an alert.

/** Each kind of part with its states, the good one first. These are labels of metrics, so none is ever renamed. */
export const NVOS_PARTS = {
  system: ["ok", "not_ok", "unknown"],
  application: ["ok", "not_ok", "unknown"],
  partition: ["healthy", "degraded_bandwidth", "degraded", "unhealthy", "unknown"],
  port: ["up", "down", "unknown"],
  port_diagnostics: ["ok", "not_ok", "unknown"],
  fan: ["ok", "not_ok", "unknown"],
  fan_light: ["ok", "not_ok", "unknown"],
  temperature: ["ok", "not_ok", "unknown"],
} as const;

export type NvosPart = keyof typeof NVOS_PARTS;

/** How many parts of each kind are in each state. A kind that could not be read is left out. */
export type NvosCounts = Partial<Record<NvosPart, Record<string, number>>>;

export interface NvosDetails {
  /** The first few parts of each kind that are not in the good state. */
  unwell: Partial<Record<NvosPart, string[]>>;
  hottestCelsius?: number;
  /** In all its partitions. */
  gpus?: number;
  rebootReason?: string;
}

export interface NvosStatus {
  counts: NvosCounts;
  details: NvosDetails;
}
