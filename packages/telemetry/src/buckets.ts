/** In seconds. */
export const LATENCY_BUCKETS = { explicitBucketBoundaries: [0.005, 0.025, 0.1, 0.25, 1, 2.5, 5, 10, 20, 60] };
