export { LATENCY_BUCKETS } from "./buckets.ts";
export { type Gauge, gauge, gaugeReaders, reportGauges, type Sample, summed } from "./gauges.ts";
export { type Progress, stalledLoops, watchProgress } from "./progress.ts";
export { formatTraceparent, TRACEPARENT } from "./traceparent.ts";
export {
  annotate,
  continuing,
  currentTraceparent,
  currentTraces,
  enableTracing,
  inSpan,
  isTracing,
  NO_TRACES,
  type Traces,
  within,
} from "./traces.ts";
