export { LATENCY_BUCKETS } from "./metrics.ts";
export { formatTraceparent, parseTraceparents, TRACEPARENT } from "./traceparent.ts";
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
