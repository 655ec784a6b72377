import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const flat = (attributes = []) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Receives OTLP over HTTP, as JSON. */
export async function startCollector() {
  const spans = [];
  const server = createServer(async (request, response) => {
    for (const { resource, scopeSpans } of (await json(request)).resourceSpans) {
      const service = flat(resource.attributes)["service.name"];
      for (const span of scopeSpans.flatMap((scope) => scope.spans))
        spans.push({ ...span, service, attributes: flat(span.attributes) });
    }
    response.end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    spans,
    environment: {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      OTEL_BSP_SCHEDULE_DELAY: "100",
    },
    /** Each span of a trace, as the names that lead down to it, such as `a > b > c`. */
    paths(traceId: string) {
      const own = new Map(spans.filter((span) => span.traceId === traceId).map((span) => [span.spanId, span]));
      const pathTo = (span) =>
        own.has(span.parentSpanId) ? `${pathTo(own.get(span.parentSpanId))} > ${span.name}` : span.name;
      return [...own.values()].map(pathTo);
    },
    stop: () => server.close().closeAllConnections(),
  };
}
