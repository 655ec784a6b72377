import { createBatcher } from "@signalbox/batch";
import { busClient, callClient } from "@signalbox/bus";
import { fetchManifest, firmwareToInstall, imageToInstall, whyRmsRefuses } from "@signalbox/manifest";
import { errorMessage } from "@signalbox/model";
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

  const { backend: calls, nvue, bmc } = settings.signalbox;
  // A reading may have to try each of its sources in turn.
  const reader = busClient(bus, ComponentServiceService, {
    name: "component-manager",
    timeoutMs: calls.call_timeout + nvue.timeout + bmc.timeout + MARGIN_MS,
  });

  async function download(profileId: string): ReturnType<Questions["profileManifest"]> {
    const profile = settings.rack_profiles[profileId];
    if (!profile?.firmware_object) throw new Error(`the rack profile ${profileId} has no firmware_object`);
    const fetched = await fetchManifest(profile.firmware_object);
    const { text, label, name } = fetched;
    const tooLarge = whyRmsRefuses(text);
    if (tooLarge) throw new Error(tooLarge);
    const [firmware, image] = [firmwareToInstall(fetched, profile, []), imageToInstall(fetched, profile)];
    const manifest = { digest: await storeManifest(db, text), label, name };
    return {
      firmware: { manifest, components: [], force: false, wanted: firmware },
      nvos: { manifest, wanted: image },
    };
  }
  // Racks that are ingested together share a download.
  const downloads = new Map<string, ReturnType<typeof download>>();

  const questions: Questions = {
    ...ledger,
    submitEach: async (requests) => Object.assign({}, ...(await Promise.all(requests.map(ledger.submit)))),
    claim: createBatcher({ maxSize: 50, run: (requests: ClaimRequest[]) => takeClaims(db, requests) }),
    readVersions: async (switchIds) => JSON.parse((await reader.readVersions({ switchIds })).readings),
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
