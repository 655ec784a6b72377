import { DBOS } from "@dbos-inc/dbos-sdk";
import pLimit from "p-limit";
import type { PeerRequest, PeerSetup } from "./peer.ts";
import { STEPS, serveRequests } from "./worker-process.ts";

await serveRequests(async ({ url, poolSize }: PeerSetup) => {
  const step = DBOS.registerStep(async () => {}, { name: "step" });
  const workflow = DBOS.registerWorkflow(
    async () => {
      for (let done = 0; done < STEPS; done++) await step();
    },
    { name: "switch" },
  );
  DBOS.setConfig({
    name: "peer",
    systemDatabaseUrl: url,
    systemDatabasePoolSize: poolSize,
    runAdminServer: false,
    enableOTLP: false,
    tracingEnabled: false,
    logLevel: "error",
  });
  await DBOS.launch();

  // Workflows are started directly, because a queue would add its polling and its own rows to the peer's cost.
  return async ({ workflows, atOnce }: PeerRequest) => {
    const startedAt = performance.now();
    await pLimit(atOnce).map(Array.from({ length: workflows }), () => workflow());
    return (performance.now() - startedAt) / 1000;
  };
});
