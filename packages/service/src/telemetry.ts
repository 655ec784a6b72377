import { setTimeout as sleep } from "node:timers/promises";
import { type HrTime, ValueType } from "@opentelemetry/api";
import { PrometheusExporter } from "@opentelemetry/exporter-prometheus";
import { emptyResource } from "@opentelemetry/resources";
import {
  AggregationTemporality,
  DataPointType,
  type MetricData,
  type MetricProducer,
} from "@opentelemetry/sdk-metrics";
import { NodeSDK } from "@opentelemetry/sdk-node";
import { enableTracing, type Gauge, gaugeReaders } from "@signalbox/telemetry";
import type { Logger } from "pino";

/** Half of Prometheus's usual limit for a scrape, which must still succeed while the database hangs. */
const GAUGE_LIMIT_MS = 5_000;
const NO_TIME: HrTime = [0, 0];

export interface Telemetry {
  serveMetrics: PrometheusExporter["getMetricsRequestHandler"];
  stop(): Promise<void>;
}

function metricOf({ name, description, samples }: Gauge): MetricData {
  return {
    descriptor: { name, description, unit: "", valueType: ValueType.DOUBLE },
    aggregationTemporality: AggregationTemporality.CUMULATIVE,
    dataPointType: DataPointType.GAUGE,
    dataPoints: samples.map(([value, attributes = {}]) => ({
      value,
      attributes,
      startTime: NO_TIME,
      endTime: NO_TIME,
    })),
  };
}

/** A gauge that cannot be read is left out, rather than reported as it once was. */
function gaugeProducer(log: Logger): MetricProducer {
  return {
    async collect() {
      const late = sleep(GAUGE_LIMIT_MS, undefined, { ref: false });
      const readings = gaugeReaders().map((read) =>
        Promise.race([read(), late]).catch((error: unknown) => log.warn({ err: error }, "cannot read some gauges")),
      );
      const gauges = (await Promise.all(readings)).flatMap((reading) => reading ?? []);
      const metrics = gauges.filter(({ samples }) => samples.length > 0).map(metricOf);
      const scopeMetrics = [{ scope: { name: "signalbox" }, metrics }];
      return { resourceMetrics: { resource: emptyResource(), scopeMetrics }, errors: [] };
    },
  };
}

export function startTelemetry(name: string, log: Logger): Telemetry {
  const { OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT } = process.env;
  const hasCollector = Boolean(OTEL_EXPORTER_OTLP_ENDPOINT || OTEL_EXPORTER_OTLP_TRACES_ENDPOINT);
  const exporter = new PrometheusExporter({
    preventServerStart: true,
    withoutScopeInfo: true,
    metricProducers: [gaugeProducer(log)],
  });
  const sdk = new NodeSDK({
    serviceName: name,
    autoDetectResources: false,
    metricReaders: [exporter],
    logRecordProcessors: [],
    // Left to itself, the SDK would send spans to a collector on localhost.
    ...(hasCollector ? {} : { spanProcessors: [] }),
  });
  sdk.start();
  if (hasCollector) enableTracing();
  return {
    serveMetrics: (request, response) => exporter.getMetricsRequestHandler(request, response),
    stop: () => sdk.shutdown().catch((error: unknown) => log.warn({ err: error }, "cannot send the last spans")),
  };
}
