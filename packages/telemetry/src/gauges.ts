// Gauges that are read when they are scraped. OpenTelemetry's own go on reporting a series after it has gone, so a
// state that its last switch has left would keep its count.

export type Sample = [value: number, labels?: Record<string, string>];

export interface Gauge {
  name: string;
  description: string;
  samples: Sample[];
}

export type GaugeReader = () => Promise<Gauge[]>;

const readers = new Set<GaugeReader>();

/** The function it returns takes them away again. */
export function reportGauges(read: GaugeReader): () => void {
  readers.add(read);
  return () => void readers.delete(read);
}

export function gaugeReaders(): GaugeReader[] {
  return [...readers];
}

export function gauge(name: string, description: string, samples: number | Sample[]): Gauge {
  return { name, description, samples: typeof samples === "number" ? [[samples]] : samples };
}

/** Adds up the samples that have the same labels. */
export function summed(samples: Sample[]): Sample[] {
  return [...Map.groupBy(samples, ([, labels]) => JSON.stringify(labels)).values()].map((alike) => [
    alike.reduce((sum, [value]) => sum + value, 0),
    alike[0]?.[1],
  ]);
}
