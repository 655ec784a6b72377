import { createBatcher } from "@signalbox/batch";
import { busClient, callClient } from "@signalbox/bus";
import { fetchManifest, whyRmsRefuses } from "@signalbox/manifest";
import { errorMessage, type ManifestRef } from "@signalbox/model";
import { ComponentServiceService } from "@signalbox/proto/internal";
import type { ServiceContext } from "@signalbox/service";
import { type ClaimRequest, storeManifest, takeClaims } from "@signalbox/store";
import type { Questions, RackCalls } from "./decision.ts";

/** Added to the time limit for the backend's own answer, so that it arrives before this caller gives up. */
const MARGIN_MS = 5_000;

export function rackCalls({ db, bus, settings }: ServiceContext): RackCalls {
  const ledger = callClient(bus);
  const backend = busClient(bus, ComponentServiceService, {
    name: "component-manager",
    timeoutMs: settings.signalbox.backend.call_timeout + MARGIN_MS,
  });

  async function download(profileId: string): Promise<ManifestRef> {
    const source = settings.rack_profiles[profileId]?.firmware_object;
    if (!source) throw new Error(`the rack profile ${profileId} has no firmware_object`);
    const { text, label } = await fetchManifest(source);
    const tooLarge = whyRmsRefuses(text);
    if (tooLarge) throw new Error(tooLarge);
    return { digest: await storeManifest(db, text), label };
  }
  // Racks that are ingested together share a download.
  const downloads = new Map<string, Promise<ManifestRef>>();

  const questions: Questions = {
    ...ledger,
    submitEach: async (requests) => Object.assign({}, ...(await Promise.all(requests.map(ledger.submit)))),
    claim: createBatcher({ maxSize: 50, run: (requests: ClaimRequest[]) => takeClaims(db, requests) }),
    readFabric: backend.readFabric,
    readFabricServices: backend.readFabricServices,
    profileManifest(profileId) {
      const shared = downloads.get(profileId) ?? download(profileId).finally(() => downloads.delete(profileId));
      downloads.set(profileId, shared);
      return shared;
    },
  };
  const total = Object.entries(questions).map(([call, send]: [string, (request: unknown) => Promise<unknown>]) => [
    call,
    (request: unknown) => send(request).catch((error: unknown) => new Error(errorMessage(error))),
  ]);
  return Object.fromEntries(total) as RackCalls;
}
