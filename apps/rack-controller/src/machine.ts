import { randomUUID } from "node:crypto";
import { createBatcher } from "@signalbox/batch";
import { vaultClient } from "@signalbox/bus";
import {
  type Hold,
  isRackEdge,
  isRackMember,
  needsRackToken,
  type RackState,
  rackMetricLabels,
  rackStateLabel,
  versionTime,
} from "@signalbox/model";
import type { Change, StateController } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { profileOf } from "@signalbox/service/settings";
import {
  deleteUnneededRackTokens,
  loadRackSnapshots,
  type RackSnapshot,
  readHolds,
  requestTraceparents,
} from "@signalbox/store";
import { rackCalls } from "./calls.ts";
import { commitRackWrites } from "./commit.ts";
import { decide } from "./decide.ts";
import type { Patch, Policy, RackCalls, RackFacts } from "./decision.ts";
import { writeFor } from "./progress.ts";
import { deleteWakeUps, rackTimers, readWakeUps } from "./timers.ts";

export function rackMachine(context: ServiceContext): StateController<RackFacts, RackState, Patch, RackCalls> {
  const { db, bus, log, settings, onStop } = context;
  const vault = vaultClient(bus);
  const policy: Policy = {
    backend: settings.component_manager?.nv_switch_backend,
    mtlsServices: settings.switch_state_controller.switch_mtls_services,
    deadlines: settings.signalbox.rack,
    nvosFirst: settings.signalbox.rack.nvos_first,
    verifyTimeoutMs: settings.signalbox.versions.verify_timeout,
  };

  // Tokens are deleted one batch at a time and after the commit, so a slow vault takes one connection and delays no pass.
  const deleteToken = createBatcher<string, void>({
    maxSize: 50,
    run: (rackIds) => deleteUnneededRackTokens(db, vault, rackIds).then(() => rackIds.map(() => undefined)),
  });
  const deletions = new Set<Promise<unknown>>();
  onStop(async () => void (await Promise.all(deletions)));
  function forgetToken(rackId: string): void {
    const deletion = deleteToken(rackId)
      .catch((error: unknown) => log.warn({ err: error, rackId }, "cannot delete an access token"))
      .finally(() => deletions.delete(deletion));
    deletions.add(deletion);
  }

  function factsOf(snapshot: RackSnapshot, wakeUpIds: number[], holds: Hold[] = []): RackFacts {
    const profile = snapshot.expected && profileOf(settings, snapshot.expected.rackProfileId);
    return { ...snapshot, policy, profile, wakeUpIds, holds, freshId: randomUUID() };
  }

  return {
    kind: "rack",
    // Each rack's calls go to the backend on their own, never in a batch, so fewer racks than switches run at once.
    atOnce: 50,
    timers: rackTimers(db),
    traceparents: (ids) => requestTraceparents(db, ids),
    decide,
    calls: rackCalls(context),
    deviceCalls: ["submit", "submitEach", "readVersions", "readFabric", "readFabricServices"],
    allows: isRackEdge,
    label: rackStateLabel,
    metrics: {
      prefix: "carbide_racks",
      labels: rackMetricLabels,
      enteredAt: ({ record }) => versionTime(record.stateVersion),
    },
    async load(ids) {
      const wakeUpsOf = await readWakeUps(db, ids);
      const snapshots = await loadRackSnapshots(db, ids);
      // A rack that has been removed gets no pass, so no commit would delete its wake-ups.
      await deleteWakeUps(db, ids.filter((_, index) => !snapshots[index]).flatMap(wakeUpsOf));
      const isNew = (_: string, index: number): boolean =>
        ["created", "discovering"].includes(snapshots[index]?.record.state.state ?? "");
      const newIds = ids.filter(isNew);
      const holds = newIds.length > 0 ? await readHolds(db, newIds) : undefined;
      return snapshots.map(
        (loaded) => loaded && factsOf(loaded, wakeUpsOf(loaded.record.id), holds?.get(loaded.record.id)),
      );
    },
    async commit(changes) {
      const results = await commitRackWrites(db, changes.map(writeFor));
      return results.map((result, index) => {
        if (typeof result === "string") return result;
        const { facts } = changes[index] as Change<RackFacts, RackState, Patch>;
        const { record, changed, now } = result;
        if (needsRackToken(facts.record) && !needsRackToken(record)) forgetToken(record.id);
        const members = facts.members.map((one) => changed.get(one.id) ?? one).filter(isRackMember);
        return { ...facts, record, members, now, wakeUpIds: [] };
      });
    },
  };
}
