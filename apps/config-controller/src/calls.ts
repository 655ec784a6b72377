import { randomUUID } from "node:crypto";
import { busClient, vaultClient } from "@signalbox/bus";
import { nvosLoginPath } from "@signalbox/model";
import { LockServiceService } from "@signalbox/proto/internal";
import type { ServiceContext } from "@signalbox/service";
import type { ResourceView } from "@signalbox/store";
import type { ResourceCalls } from "./kind.ts";
import { type NvueClient, openClient } from "./nvue/client.ts";
import { createConnector, type Host } from "./nvue/connection.ts";
import { SwitchFault } from "./nvue/fault.ts";
import { applyAndSave, readTrees, WRITE_LIMITS } from "./nvue/revisions.ts";
import type { Sessions } from "./sessions.ts";

/** No request of a write is begun after this, so that none outlives the lock. */
const WRITE_MS = WRITE_LIMITS.applyMs + WRITE_LIMITS.saveMs + 15_000;
const LEASE_MS = WRITE_MS + 15_000;

function hostOf({ nvosIp, owner }: ResourceView): Host {
  if (!nvosIp) throw new SwitchFault("Unreachable", "the switch's primary NVOS port has no address");
  return { ip: nvosIp, name: owner.name };
}

export async function resourceCalls(
  { bus, log, settings }: ServiceContext,
  sessions: Sessions,
): Promise<ResourceCalls> {
  const vault = vaultClient(bus);
  const locks = busClient(bus, LockServiceService, { name: "component-manager", timeoutMs: 5_000 });
  const connector = await createConnector(settings);

  async function logIn(view: ResourceView, signal?: AbortSignal): Promise<NvueClient> {
    const path = nvosLoginPath(view.bmcMac);
    const login = await vault.read(path);
    if (!login?.password) throw new SwitchFault("LoginRefused", `the vault has no NVOS credentials at ${path}`);
    return openClient(connector, hostOf(view), login, signal);
  }

  async function locked<Result>(
    { id, kind, name, device }: ResourceView,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const key = randomUUID();
    let mayBeApplying = false;
    try {
      const asked = { key, switchId: device?.id ?? "", resourceId: id, action: `${kind}/${name}`, leaseMs: LEASE_MS };
      const { refusal } = await locks.lockSwitch(asked);
      if (refusal) throw new SwitchFault("Locked", refusal);
      return await work();
    } catch (error) {
      mayBeApplying = error instanceof SwitchFault && error.reason === "OutcomeUnknown";
      throw error;
    } finally {
      if (!mayBeApplying)
        await locks
          .unlockSwitch({ key })
          .catch((error: unknown) => log.warn({ err: error, id }, "a lock is left to lapse"));
    }
  }

  return {
    readCertificate: ({ caller }) => sessions.inSession(caller, async (view) => connector.certificate(hostOf(view))),

    readConfig: ({ caller, paths, withStartup }) =>
      sessions.inSession(caller, async (view) => {
        await using client = await logIn(view);
        const applied = await readTrees(client, paths, "applied");
        return { applied, startup: withStartup ? await readTrees(client, paths, "startup") : undefined };
      }),

    writeConfig: ({ caller, ...write }) =>
      sessions.inSession(caller, async (view) => {
        await using client = await logIn(view, AbortSignal.timeout(WRITE_MS));
        return await locked(view, async () => {
          // A pause from here on finds the lock, and reports this write as under way.
          if (!(await sessions.current(caller))) return "superseded";
          const { applied, warnings } = await applyAndSave(client, write);
          const changed = [...new Set(write.edits.map(({ path }) => path))];
          log.info({ id: view.id, switchId: view.device?.id, changed, warnings }, "wrote a switch's configuration");
          return applied;
        });
      }),
  };
}
