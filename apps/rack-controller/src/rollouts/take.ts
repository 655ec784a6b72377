// Takes the waiting racks of a wave in order while there is room, and passes over those that are not free.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type Cycle, describePlan, newCycle, type Obstacles, type RackBefore, UPDATE_PARTS } from "@signalbox/model";
import { standingOf, versionsOf } from "@signalbox/rollouts";
import {
  findRolloutRacks,
  lockCycleMembers,
  type RackSnapshot,
  type RolloutRack,
  readAppliedManifests,
  readObstacles,
  requestCycles,
  requestVersions,
  saveRolloutRacks,
} from "@signalbox/store";
import { describeRacks, loadHealth, loadRacks, type Pass, RACKS_PER_READ, type Racks, type Rest } from "./pass.ts";
import { lockSiteRoom } from "./site-limit.ts";
import { type Turn, turnOf } from "./turn.ts";
import { alertKeys } from "./verdict.ts";

interface Look {
  turn: Turn;
  was: RolloutRack;
  /** As it is to be stored, unless it is asked or started. */
  row: RolloutRack;
  rack?: RackSnapshot;
  cycle?: Cycle;
}

function lookAt({ rollout }: Pass, rows: RolloutRack[], { racks, read }: Racks, obstacles: Obstacles): Look[] {
  return rows.map((was, index): Look => {
    const rack = racks[index];
    if (!rack)
      return {
        turn: "fail",
        was,
        row: { ...was, state: "failed", reason: "unavailable", message: "the rack has been removed" },
      };
    const scope = rack.members.map(({ id }) => id);
    const cycle = newCycle({
      id: randomUUID(),
      requestedAt: rack.now.toISOString(),
      rolloutId: rollout.id,
      plan: was.plan,
      scope,
    });
    const standing = standingOf(rack, obstacles, cycle, read);
    const turn = turnOf({ row: was, rack, standing, read, skipsCurrent: rollout.skipsCurrent });
    const told = standing
      ? { reason: standing.reason, message: standing.refusal.message }
      : ({ reason: "reading", message: "its versions are being read" } as const);
    const changes: Partial<Record<Turn, Partial<RolloutRack>>> = {
      fail: { ...told, state: "failed" },
      // One that an earlier try has touched is no proof of anything until its wave's check has passed it.
      current: was.before?.versions
        ? { state: "succeeded", reason: null, message: "it is at the manifest since its earlier try" }
        : { state: "skipped", reason: "current", message: "it is already at the manifest" },
      enlist: { wave: 1, askedAt: null, reason: null, message: describePlan(was.plan) },
    };
    return { turn, was, row: { ...was, ...(changes[turn] ?? told) }, rack, cycle };
  });
}

const isHeld = ({ row }: Look): boolean => row.state === "waiting" && row.wave > 0 && row.reason === "held";

const takesRoom = (look: Look): boolean => ["ask", "reading", "start"].includes(look.turn) && !isHeld(look);

/** Locks nothing, since a wave may have a thousand racks that are held. */
async function survey(pass: Pass, room: number, failuresLeft: number): Promise<Look[]> {
  const { tx, rollout } = pass;
  const looks: Look[] = [];
  let [places, failures] = [room, failuresLeft];
  for (let size = Math.min(room, RACKS_PER_READ); ; size = RACKS_PER_READ) {
    const afterPosition = looks.at(-1)?.row.position;
    const rows = await findRolloutRacks(tx, rollout.id, { state: "waiting", wave: rollout.wave, afterPosition }, size);
    if (rows.length === 0) return looks;
    const loaded = await loadRacks(tx, rows);
    const obstacles = await readObstacles(
      tx,
      loaded.members.map(({ bmcMac }) => bmcMac),
    );
    for (const look of lookAt(pass, rows, loaded, obstacles)) {
      looks.push(look);
      if ((takesRoom(look) && --places === 0) || (look.turn === "fail" && --failures === 0)) return looks;
    }
  }
}

/** A manifest that was inferred at the start stands, since the recorded one had been ruled out then. */
function manifestsBefore(
  forecast: RackBefore["manifests"] = {},
  applied: RackBefore["manifests"] = {},
): RackBefore["manifests"] {
  const known = UPDATE_PARTS.map((part) => [
    part,
    forecast[part]?.isInferred ? forecast[part] : (applied[part] ?? forecast[part]),
  ]);
  return Object.fromEntries(known);
}

/** Judges these racks again under their locks, and requests the cycles of those that are still free. */
async function start(pass: Pass, rows: RolloutRack[]): Promise<Look[]> {
  if (rows.length === 0) return [];
  const { tx, rollout } = pass;
  const ids = rows.map(({ rackId }) => rackId);
  const obstacles = await lockCycleMembers(tx, ids);
  const loaded = await loadRacks(tx, rows);
  const health = await loadHealth(tx, loaded);
  const applied = await readAppliedManifests(tx, ids);
  const looks = lookAt(pass, rows, loaded, obstacles);
  const requests = looks.flatMap((look) => {
    const { turn, row, rack, cycle } = look;
    if (turn !== "start" || !rack || !cycle) return [];
    // A rack that is tried again keeps what it had before its first try.
    const before = row.before?.versions
      ? row.before
      : {
          manifests: manifestsBefore(row.before?.manifests, applied.get(row.rackId)),
          recorded: Object.values(applied.get(row.rackId) ?? {}).map(({ manifest }) => manifest.digest),
          versions: versionsOf(rack, loaded.read),
          alerts: alertKeys(rack, health),
        };
    look.row = { ...row, state: "running", operationId: cycle.id, reason: null, message: "", before };
    return { rackId: row.rackId, cycle, requester: rollout.requester, members: rack.members };
  });
  await requestCycles(tx, requests, obstacles.now);
  return looks;
}

/** Undefined when a rack has failed or needs no update, after which the rollout decides again. */
export async function takeRacks(pass: Pass, ownRoom: number, failuresLeft: number): Promise<Rest | undefined> {
  const { tx, rollout, settings, now } = pass;
  const site = rollout.wave === 0 ? { toStart: ownRoom, toDrain: 0 } : await lockSiteRoom(pass);
  const room = Math.min(ownRoom, site.toStart);
  if (room <= 0) {
    const message = `a place under the site's limit of ${settings.max_racks_in_maintenance} in maintenance`;
    return { wait: { code: "siteLimit", message } };
  }
  const surveyed = await survey(pass, room, failuresLeft);
  const looks = [
    ...surveyed.filter(({ turn }) => turn !== "start"),
    ...(await start(
      pass,
      surveyed.flatMap(({ turn, was }) => (turn === "start" ? was : [])),
    )),
  ];
  const placed = looks.filter(takesRoom);
  const awaited = looks.filter(isHeld).slice(0, Math.max(0, Math.min(room, site.toDrain) - placed.length));
  const asked = [...placed, ...awaited].filter(({ turn }) => turn === "ask");
  for (const look of asked) look.row = { ...look.row, askedAt: now };
  await requestVersions(
    tx,
    asked.flatMap(({ rack }) => rack?.members.map(({ id }) => id) ?? []),
  );
  await saveRolloutRacks(
    tx,
    rollout.id,
    looks.flatMap(({ row, was }) => (isDeepStrictEqual(row, was) ? [] : row)),
  );

  if (looks.some(({ turn }) => ["fail", "current", "enlist"].includes(turn))) return undefined;
  const blocked = looks.filter((look) => look.turn === "wait" || isHeld(look)).map(({ row }) => row);
  const isReading = placed.some(({ turn }) => turn !== "start");
  return {
    wait: isReading
      ? { code: "readings", message: "the versions of the next racks to be read" }
      : blocked.length > 0 && placed.length < room
        ? { code: "racks", message: describeRacks(blocked) }
        : undefined,
    drain: awaited.flatMap(({ turn, row }) => (turn === "drain" ? row.rackId : [])),
    looked: looks.length,
  };
}
