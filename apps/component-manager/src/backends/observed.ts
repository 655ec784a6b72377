import { metrics, SpanKind } from "@opentelemetry/api";
import { inSpan, LATENCY_BUCKETS } from "@signalbox/telemetry";
import type { Backend } from "./backend.ts";

/** The same backend, with a span and a measured time for each call, and a count of the times that it was not there. */
export function observed(backend: Backend): Backend {
  const meter = metrics.getMeter("component-manager");
  const latency = meter.createHistogram("signalbox_backend_latency_seconds", {
    description: "Calls to the backend. One call may serve many switches",
    advice: LATENCY_BUCKETS,
  });
  const unreachable = meter.createCounter("signalbox_backend_unreachable", {
    description: "Times that a change could not be sent, for want of a connection to the backend",
  });
  const labels = { backend: backend.name };
  unreachable.add(0, labels);

  async function timed<Result>(call: string, switches: number, work: () => Promise<Result>): Promise<Result> {
    const startedAt = performance.now();
    let result = "error";
    try {
      const span = { kind: SpanKind.CLIENT, attributes: { "signalbox.switches": switches } };
      const answer = await inSpan(`${backend.name} ${call}`, span, work);
      result = "ok";
      return answer;
    } finally {
      latency.record((performance.now() - startedAt) / 1000, { ...labels, call, result });
    }
  }

  return {
    ...backend,
    ready: () =>
      backend.ready().catch((error: unknown) => {
        unreachable.add(1, labels);
        throw error;
      }),
    submit: (action, nodes) => timed(action.kind, nodes.length, () => backend.submit(action, nodes)),
    poll: (batchId, jobs) => timed("poll", jobs.length, () => backend.poll(batchId, jobs)),
    readPlacement: (nodes, options) =>
      timed("read-placement", nodes.length, () => backend.readPlacement(nodes, options)),
    readPower: (nodes) => timed("read-power", nodes.length, () => backend.readPower(nodes)),
    readVersions: (nodes) => timed("read-versions", nodes.length, () => backend.readVersions(nodes)),
    bundleVersions: (name) => timed("list-bundles", 0, () => backend.bundleVersions(name)),
    listBundles: () => timed("list-bundles", 0, () => backend.listBundles()),
    readFabric: (nodes) => timed("read-fabric", nodes.length, () => backend.readFabric(nodes)),
    readFabricServices: (nodes) => timed("read-fabric-services", nodes.length, () => backend.readFabricServices(nodes)),
  };
}
