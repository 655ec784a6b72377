// Keeps each switch's slot and tray current (S27): when bring-up could not read them, after a move, and now and then.
//
// RMS answers a call only when every switch in it has, and waits long for each. So here each switch has a call of its
// own, outside the limit that calls for changes share, and a slow one delays nothing but itself.
import { addAbortListener } from "node:events";
import {
  adoptionRefusal,
  BRING_UP,
  backoffMs,
  claimOn,
  errorMessage,
  foreignText,
  isRotating,
  type SwitchRecord,
} from "@signalbox/model";
import { SwitchFault } from "@signalbox/nvue";
import { type Change, type Decision, type ReconcilerHandle, startReconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import {
  anyOf,
  commitAtRevision,
  type Database,
  editSwitches,
  type LoadedRow,
  later,
  PLACEMENT_INTERVAL_MS,
  publishSwitchDetails,
  readClaims,
  readIdentities,
  readSwitches,
  timersOf,
  updateRows,
} from "@signalbox/store";
import { placements, switches } from "@signalbox/store/site";
import type { Backend, Placement } from "./backends/backend.ts";
import type { Nodes } from "./jobs/nodes.ts";

const RETRY = { firstMs: 5_000, maxMs: 3_600_000 };
/** For a switch that cannot be asked just now. */
const SOON_MS = 15_000;

export interface PlacementFacts {
  record: SwitchRecord;
  revision: number;
  failures: number;
  isClaimed: boolean;
  isInDoubt: boolean;
  isHeldBack: boolean;
  isLoginRefused: boolean;
}

interface Patch {
  failures: number;
  found?: Pick<SwitchRecord, "slotNumber" | "trayIndex">;
}

interface Calls {
  read(switchId: string): Promise<Placement | "failed" | "refused" | "stopped">;
}

const STEPS = Object.keys(BRING_UP);

/** Bring-up sets the timer again when it gets to FetchInfo, and before that RMS may have no way in. */
function awaitsFetchInfo({ state, phase, bringUpFailure }: SwitchRecord): boolean {
  if (["created", "initializing", "configuring", "fetchinfo"].includes(state.state))
    return !isRotating({ state, phase });
  return bringUpFailure !== null && STEPS.indexOf(bringUpFailure.step) <= STEPS.indexOf("FetchInfo");
}

export function decide({
  record,
  failures,
  isClaimed,
  isInDoubt,
  isHeldBack,
  isLoginRefused,
}: PlacementFacts): Decision<never, Patch, Calls> {
  const after = (recheckMs: number, patch?: Patch): Decision<never, Patch, Calls> => ({
    kind: "wait",
    reason: "until the next reading",
    recheckMs,
    patch,
  });
  if (!record.rackId || awaitsFetchInfo(record) || record.state.state === "decommissioning") return { kind: "idle" };
  // Other work may be restarting NVOS or changing its password, and an address in doubt may lead to another tray's slot.
  if (isClaimed || isInDoubt || isHeldBack || record.pause || record.passwordOwed) return after(SOON_MS);
  // RMS would send that login with every retry, and NVOS would lock the account.
  if ((failures > 0 && isLoginRefused) || adoptionRefusal(record)) return after(SOON_MS);
  return {
    kind: "call",
    name: "read",
    request: record.id,
    onReply(reply) {
      if (reply === "stopped") return after(0);
      // NVOS locks an account after a few refusals.
      if (reply === "refused") return after(RETRY.maxMs, { failures: failures + 1 });
      if (reply === "failed") return after(backoffMs(failures + 1, RETRY), { failures: failures + 1 });
      const { slotNumber = null, trayIndex = null } = reply;
      const isNews = slotNumber !== record.slotNumber || trayIndex !== record.trayIndex;
      return after(PLACEMENT_INTERVAL_MS, { failures: 0, found: isNews ? { slotNumber, trayIndex } : undefined });
    },
  };
}

async function load(db: Database, ids: string[]): Promise<(PlacementFacts | undefined)[]> {
  // These come first: a move after this point raises their revision, and so voids the reading.
  const rows = await db.select().from(placements).where(anyOf(placements.id, ids));
  const byId = new Map(rows.map((row) => [row.id, row]));
  const records = await readSwitches(db, ids);
  const macs = [...records.values()].map(({ bmcMac }) => bmcMac);
  const [claims, identities] = await Promise.all([readClaims(db, macs), readIdentities(db, macs)]);
  return ids.map((id) => {
    const [row, record] = [byId.get(id), records.get(id)];
    if (!row || !record) return undefined;
    const isClaimed = claimOn(claims, record.bmcMac).claim !== null;
    const { doubts = [], heldBack = [], isLoginRefused = false } = identities.get(record.bmcMac ?? "") ?? {};
    return {
      record,
      revision: row.revision,
      failures: row.failures,
      isClaimed,
      isInDoubt: doubts.length > 0,
      isHeldBack: heldBack.includes("nvos"),
      isLoginRefused,
    };
  });
}

type Write = Change<PlacementFacts, never, Patch>;

function rowsOf({ facts: { record, revision }, patch }: Write): LoadedRow[] {
  const own = { key: placements.id, id: record.id, revision };
  return patch?.found ? [own, { key: switches.id, id: record.id, revision: record.revision }] : [own];
}

function commit(db: Database, writes: Write[]): Promise<("committed" | "stale" | "locked")[]> {
  return commitAtRevision(db, writes, rowsOf, async (tx, current, { now }) => {
    await updateRows(
      tx,
      placements,
      "id",
      current.map(({ facts, patch, dueInMs }) => ({
        id: facts.record.id,
        revision: facts.revision + 1,
        failures: patch?.failures ?? facts.failures,
        dueAt: dueInMs === null ? null : later(now, dueInMs),
      })),
    );
    const edits = current.flatMap(({ facts, patch }) => (patch?.found ? { id: facts.record.id, ...patch.found } : []));
    await editSwitches(tx, edits);
    await publishSwitchDetails(
      tx,
      edits.map(({ id }) => id),
    );
    return current.map(() => "committed" as const);
  });
}

export function startPlacementReader(
  { db, log, settings }: ServiceContext,
  backend: Backend,
  nodes: Nodes,
  stopping: AbortSignal,
): ReconcilerHandle {
  async function ask(id: string): Promise<Placement> {
    const target = await nodes.managed(id, ["nvos-address", "nvos-login"]);
    if (typeof target === "string") throw new Error(target);
    const [placement] = await backend.readPlacement([target], { isPatient: true });
    if (placement instanceof Error) throw placement;
    return placement as Placement;
  }

  /** A stop does not wait for a reading, which the next replica repeats. */
  async function read(id: string): ReturnType<Calls["read"]> {
    const stopped = Promise.withResolvers<"stopped">();
    using _listener = addAbortListener(stopping, () => stopped.resolve("stopped"));
    return await Promise.race([stopped.promise, ask(id)]).catch((error: unknown) => {
      log.warn({ id }, `cannot read slot and tray: ${foreignText(errorMessage(error))}`);
      return error instanceof SwitchFault && error.reason === "LoginRefused" ? "refused" : "failed";
    });
  }

  return startReconciler<PlacementFacts, Patch, Calls>(
    {
      kind: "placement",
      atOnce: settings.switch_state_controller.controller.max_concurrency,
      timers: timersOf(db, placements, placements.id),
      load: (ids) => load(db, ids),
      decide,
      deviceCalls: ["read"],
      calls: { read },
      commit: (writes) => commit(db, writes),
    },
    { log, sweepMs: 2_000 },
  );
}
