// For a site without hardware. It remembers nothing, so every replica gives the same answers, before and after a restart.

import { type CallResult, cannot, inability } from "@signalbox/model";
import { redacted, withoutFabric } from "./answers.ts";
import type { Backend, BackendAction } from "./backend.ts";

const CERTIFICATE_JOB = "mock-switch-cert-job";
const FIRMWARE_JOB = "mock-switch-firmware-job";
const BUNDLES = ["mock-1.0.0", "mock-2.0.0"];

const started = (id: string): CallResult => ({ outcome: "queued", message: "", jobId: id, batchId: id });

function answer(action: BackendAction): CallResult {
  switch (action.kind) {
    case "power":
      return { outcome: "completed", message: "" };
    case "certificate":
      return started(CERTIFICATE_JOB);
    case "bundle":
      if (BUNDLES.includes(action.version)) return started(FIRMWARE_JOB);
      return { outcome: "invalid", message: `the mock backend has ${BUNDLES.join(" and ")}, but no ${action.version}` };
    default:
      return { outcome: "unsupported", message: inability("mock", action.kind) };
  }
}

function report(jobId: string): CallResult {
  if (jobId === CERTIFICATE_JOB || jobId === FIRMWARE_JOB) return { outcome: "completed", message: "" };
  return { outcome: "unknown", message: `the mock backend does not know job ${jobId}` };
}

export function createMockBackend(): Backend {
  return {
    name: "mock",
    cannot: (kind) => cannot("mock", kind),
    ready: async () => {},
    greet: async () => "no server",
    batchLimit: () => 64,
    batchKey: (action) => JSON.stringify(action),
    deadlineMs: () => 1_000,
    submit: async (action, nodes) => nodes.map(() => redacted(answer(action))),
    poll: async (_batchId, jobs) => jobs.map(({ jobId }) => report(jobId)),
    readPlacement: async (nodes) => nodes.map(() => ({})),
    readPower: async (nodes) => nodes.map(() => undefined),
    readVersions: async (nodes) => nodes.map(() => undefined),
    bundleVersions: async () => ({}),
    listBundles: async () => [...BUNDLES],
    ...withoutFabric(inability("mock", "fabric")),
    close() {},
  };
}
