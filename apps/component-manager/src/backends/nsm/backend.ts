// NSM handles the switches of a call one after another, and a gRPC error leaves them all in doubt. So each gets its own.

import { type CallResult, cannot, inability } from "@signalbox/model";
import type { Settings } from "@signalbox/service/settings";
import { describeError, readError, redacted, secretsOf, withoutFabric } from "../answers.ts";
import type { Backend, BackendAction, Node } from "../backend.ts";
import { pollChain } from "./chain.ts";
import { createLink, type Nsm } from "./link.ts";
import { POWER_TIMEOUTS, setPower } from "./power.ts";
import { QUEUE_TIMEOUTS, queueBundle, SETTLE_PAUSE_MS } from "./queue.ts";

export function createNsmBackend(settings: Settings): Backend {
  const link = createLink(settings);

  async function submitOne(action: BackendAction, node: Node): Promise<CallResult> {
    try {
      if (action.kind === "power") return await setPower(link, node, action.action);
      if (action.kind === "bundle") return await queueBundle(link, node, action);
      return { outcome: "unsupported", message: inability("nsm", action.kind) };
    } catch (error) {
      return { outcome: "rejected", message: describeError("NSM", error) };
    }
  }

  async function read<Result>(ask: (nsm: Nsm) => Promise<Result>): Promise<Result> {
    try {
      return await ask(await link.open());
    } catch (error) {
      throw readError("NSM", error);
    }
  }

  return {
    name: "nsm",
    cannot: (kind) => cannot("nsm", kind),
    ready: async () => void (await link.open()),
    greet: async (deadline) => `${(await (await link.open()).listBundles({}, { deadline })).bundles.length} bundles`,
    batchLimit: () => 1,
    batchKey: (action) => JSON.stringify(action),
    deadlineMs: ({ kind }, nodes) =>
      nodes *
      (kind === "bundle" ? QUEUE_TIMEOUTS * link.callTimeoutMs + SETTLE_PAUSE_MS : POWER_TIMEOUTS * link.callTimeoutMs),
    async submit(action, nodes) {
      const submissions: CallResult[] = [];
      for (const node of nodes) submissions.push(redacted(await submitOne(action, node), secretsOf([node], action)));
      return submissions;
    },
    async poll(batchId, jobs) {
      const report = await read((nsm) => pollChain(nsm, batchId));
      return jobs.map(() => report);
    },
    readPlacement: async (nodes) => nodes.map(() => ({})),
    readPower: async (nodes) => nodes.map(() => undefined),
    readVersions: async (nodes) => nodes.map(() => undefined),
    async bundleVersions(name) {
      const { bundles } = await read((nsm) => nsm.listBundles({}));
      const components = bundles.find(({ version }) => version === name)?.components ?? [];
      return Object.fromEntries(components.map((one) => [one.name.toUpperCase(), one.version]));
    },
    listBundles: () => read(async (nsm) => (await nsm.listBundles({})).bundles.map(({ version }) => version).sort()),
    ...withoutFabric(inability("nsm", "fabric")),
    close: link.close,
  };
}
