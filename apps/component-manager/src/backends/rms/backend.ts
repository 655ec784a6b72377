import { cannot } from "@signalbox/model";
import type { Settings } from "@signalbox/service/settings";
import { readError } from "../answers.ts";
import type { Backend } from "../backend.ts";
import { batchKey, batchLimit } from "./batches.ts";
import { readPlacement, readPower } from "./devices.ts";
import { readFabric, readFabricServices } from "./fabric.ts";
import { readVersions } from "./inventory.ts";
import { createLink } from "./link.ts";
import { forPower } from "./nodes.ts";
import { poll } from "./poll.ts";
import { deadlineMs, submit } from "./submit.ts";

export function createRmsBackend(settings: Settings): Backend {
  const link = createLink(settings);
  const profiles = Object.values(settings.rack_profiles);

  async function listBundles(): Promise<string[]> {
    try {
      const rms = await link.open(Date.now() + link.callTimeoutMs);
      const { objects } = await rms.listFirmwareObjects({ onlyAvailable: false, hardwareType: "" });
      return objects.map(({ id }) => id);
    } catch (error) {
      throw readError("RMS", error);
    }
  }

  return {
    name: "rms",
    cannot: (kind) => cannot("rms", kind),
    ready: link.ready,
    greet: async (deadline) => `version ${(await (await link.open(deadline)).getVersion({})).version}`,
    batchLimit,
    batchKey,
    deadlineMs: (action, nodes) => deadlineMs(link, action, nodes),
    submit: (action, nodes) =>
      submit(link, action, action.kind === "power" ? nodes.map((node) => forPower(node, profiles)) : nodes),
    poll: (batchId, jobs) => poll(link, batchId, jobs),
    readPlacement: (nodes, options) => readPlacement(link, nodes, options?.isPatient),
    readPower: (nodes) => readPower(link, nodes),
    readVersions: (nodes) => readVersions(link, nodes),
    bundleVersions: async () => ({}),
    listBundles,
    readFabric: (nodes) => readFabric(link, nodes),
    readFabricServices: (nodes) => readFabricServices(link, nodes),
    close: link.close,
  };
}
