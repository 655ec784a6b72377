import { busClient } from "@signalbox/bus";
import { fetchManifest, whyRmsRefuses } from "@signalbox/manifest";
import { errorMessage, type ManifestRef } from "@signalbox/model";
import { RackCallServiceService } from "@signalbox/proto/internal";
import type { ServiceContext } from "@signalbox/service";
import { storeManifest } from "@signalbox/store";
import type { Questions, RackCalls } from "./decision.ts";

/** Longer than the component manager takes to say that a call is still in flight. */
const TIMEOUT_MS = 5_000;

export function rackCalls({ db, bus, settings }: ServiceContext): RackCalls {
  const name = "component-manager";
  const ledger = busClient(bus, RackCallServiceService, { name, timeoutMs: TIMEOUT_MS });
  const backend = busClient(bus, RackCallServiceService, {
    name,
    timeoutMs: settings.signalbox.backend.call_timeout + TIMEOUT_MS,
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
