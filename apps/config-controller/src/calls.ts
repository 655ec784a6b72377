import { identifyNvos } from "@signalbox/identity";
import { type NvueClient, SwitchFault } from "@signalbox/nvue";
import type { ServiceContext } from "@signalbox/service";
import { type ResourceView, readIdentities, readSwitchesAt } from "@signalbox/store";
import { claimForWrite, releaseWrite } from "./claim.ts";
import type { ResourceCalls } from "./kind.ts";
import { applyAndSave, WRITE_LIMITS } from "./nvue/revisions.ts";
import type { Readings } from "./readings.ts";
import type { Sessions } from "./sessions.ts";

/** No request of a write is begun after this, so that none outlives the claim. */
const WRITE_MS = WRITE_LIMITS.applyMs + WRITE_LIMITS.saveMs + 15_000;
const LEASE_MS = WRITE_MS + 15_000;

export function resourceCalls({ db, log }: ServiceContext, sessions: Sessions, readings: Readings): ResourceCalls {
  /** The connection that the write will use is asked which tray it leads to. The gate then refuses on any doubt (X34). */
  async function identify(client: NvueClient, { bmcMac, nvosIp }: ResourceView): Promise<void> {
    const [identities, records] = await Promise.all([readIdentities(db, [bmcMac]), readSwitchesAt(db, [bmcMac])]);
    const identity = identities.get(bmcMac);
    if (identity?.nvosIp !== nvosIp) throw new SwitchFault("Unreachable", "the switch's address has just changed");
    await identifyNvos(db, client, identity, records.get(bmcMac) ?? null).catch((error: unknown) => {
      // A build without that resource cannot be identified, which is no reason to leave it unconfigured.
      if (!(error instanceof SwitchFault && error.reason === "Rejected")) throw error;
    });
  }

  async function claimed<Result>(view: ResourceView, work: () => Promise<Result>): Promise<Result> {
    const claimId = await claimForWrite(db, view, LEASE_MS);
    if (typeof claimId !== "string") throw new SwitchFault("Locked", claimId.message);
    let mayBeApplying = false;
    try {
      return await work();
    } catch (error) {
      mayBeApplying = error instanceof SwitchFault && error.reason === "OutcomeUnknown";
      throw error;
    } finally {
      if (!mayBeApplying)
        await releaseWrite(db, claimId).catch((error: unknown) =>
          log.warn({ err: error, id: view.id }, "a claim is left to lapse"),
        );
    }
  }

  return {
    readCertificate: ({ caller }) => sessions.inSession(caller, readings.certificate),
    readConfig: ({ caller, ...request }) => sessions.inSession(caller, (view) => readings.config(view, request)),

    writeConfig: ({ caller, ...write }) =>
      sessions.inSession(caller, async (view) => {
        await using client = await readings.logIn(view, AbortSignal.timeout(WRITE_MS));
        await identify(client, view);
        return await claimed(view, async () => {
          // A pause from here on finds the claim, and reports this write as under way.
          if (!(await sessions.current(caller))) return "superseded";
          const { applied, warnings } = await applyAndSave(client, write);
          const changed = [...new Set(write.edits.map(({ path }) => path))];
          log.info({ id: view.id, switchId: view.device?.id, changed, warnings }, "wrote a switch's configuration");
          return applied;
        });
      }),
  };
}
