// What a replacement does next (X49). It only requests cycles of its rack, as an operator would, and judges by what
// is read. The rack controller acts on the answer, and the API shows it.
import { type CyclePlan, newCycle } from "./cycle.ts";
import { whyNoCycle } from "./cycle-request.ts";
import type { Obstacles } from "./gate.ts";
import { describeGaps, type Gap, gapsOf, newcomersOf, rackVersions, whyDisagrees } from "./level.ts";
import { commandFor, type NextAction } from "./next-action.ts";
import type { OperationState } from "./operation.ts";
import type { ProblemCode } from "./problem.ts";
import type { RackRecord } from "./rack-record.ts";
import { rackStateLabel } from "./rack-state.ts";
import { isStuck, isUsable, type SwitchRecord, whyUnusable } from "./switch-record.ts";
import { switchStateLabel } from "./switch-state.ts";
import { NVOS, type VersionMap } from "./versions.ts";

/** The steps that take a cycle. NVOS is first, since a newer BMC may be out of a factory NVOS's reach (X48). */
export type CycleStep = "nvos" | "firmware" | "fabric";
export type ReplacementStep = "discovery" | "bring-up" | "versions" | CycleStep;

/** The plan of its operation. */
export interface Replacement {
  rackId: string;
  /** The new tray's. */
  bmcMac: string;
  /** `id` is null for a tray that never appeared. */
  old: { id: string | null; name: string; bmcMac: string };
  /** An update is absent where no manifest agrees with the rack, and all are where the backend runs no cycles. */
  plans: Partial<Record<CycleStep, CyclePlan>>;
  /** The operations of the cycles that it has requested. No step has a second. */
  cycleIds: Partial<Record<CycleStep, string>>;
  step: ReplacementStep;
  /** When that step began. */
  since: string;
  /** As the controller last found it, for the rack's attention. */
  needsOperator?: boolean;
}

export interface ReplacementFacts {
  plan: Replacement;
  /** Null once the inventory no longer has the new tray in this rack. */
  expected: { name: string; problem: string | null; code: ProblemCode | null; isMissing: boolean } | null;
  tray: SwitchRecord | null;
  rack: RackRecord | null;
  members: SwitchRecord[];
  /** The BMC MACs of the rack's expected switches that have not appeared, and of the new trays of open replacements. */
  missingMacs: string[];
  replacingMacs: string[];
  /** By switch id. */
  versions: ReadonlyMap<string, VersionMap>;
  /** The last reading of the tray's versions. It is owed until one has begun since it was asked for. */
  reading: { isOwed: boolean; problem: string | null };
  cycles: Partial<Record<CycleStep, { id: string; state: OperationState; message: string; code: ProblemCode | null }>>;
  obstacles: Obstacles;
  now: Date;
}

export interface ReplacementWait {
  kind: "wait";
  step: ReplacementStep;
  reason: string;
  code?: ProblemCode;
  needsOperator?: boolean;
  nextAction?: NextAction;
  /** It would take the rack out of service now, or has it. */
  wantsRack?: boolean;
}

export type ReplacementMove =
  | ReplacementWait
  | { kind: "request"; step: CycleStep; plan: CyclePlan; scope: string[] }
  | { kind: "end"; state: "succeeded" | "failed"; message: string; code?: ProblemCode };

/** A tray that has just been brought up or flashed may take this long to give its versions. */
const READING_MS = 5 * 60_000;

const WORK: Record<CycleStep, string> = {
  nvos: "the update of its NVOS",
  firmware: "the update of its firmware",
  fabric: "the configuration of the fabric",
};

export function continueReplacement({ bmcMac }: Pick<Replacement, "bmcMac">): NextAction {
  return { kind: "continue-replacement", switchId: bmcMac };
}

function fail({ plan }: ReplacementFacts, code: ProblemCode, cause: string, cure = "Cure the cause"): ReplacementMove {
  const message = `${cause}. ${cure}, and continue with: ${commandFor(continueReplacement(plan))}`;
  return { kind: "end", state: "failed", code, message };
}

function awaitCycles(facts: ReplacementFacts): ReplacementMove | undefined {
  const { cycles, rack } = facts;
  for (const step of Object.keys(WORK) as CycleStep[]) {
    const cycle = cycles[step];
    if (!cycle || cycle.state === "succeeded") continue;
    if (cycle.state === "failed" || cycle.state === "cancelled")
      return fail(facts, cycle.code ?? "terminated", `${WORK[step]} did not succeed: ${cycle.message}`);
    const reason = `waiting for ${WORK[step]}, which is the operation ${cycle.id}`;
    if (!rack?.pause) return { kind: "wait", step, reason, wantsRack: true };
    const paused = { code: "rackPaused", nextAction: { kind: "unpause-rack", rackId: rack.id } } as const;
    return { kind: "wait", step, reason: `${reason}, but the rack is paused`, needsOperator: true, ...paused };
  }
  return undefined;
}

function awaitBringUp({ cycles }: ReplacementFacts, tray: SwitchRecord): ReplacementWait {
  const { pause } = tray;
  const switchId = tray.bmcMac ?? tray.id;
  const reason = `waiting for the new tray to be usable: it is in ${switchStateLabel(tray.state)}`;
  const wait = { kind: "wait", step: "bring-up", reason, nextAction: { kind: "explain", switchId } } as const;
  if (pause) {
    const nextAction = { kind: "unpause", switchId } as const;
    return { ...wait, reason: `${reason}, and paused by ${pause.by}`, code: "paused", needsOperator: true, nextAction };
  }
  if (!isStuck(tray) || tray.resumeRequested) return { ...wait, wantsRack: Object.keys(cycles).length > 0 };
  const cause = tray.state.state === "error" ? ` (${tray.state.cause})` : "";
  const code = whyUnusable(tray) ?? "unclassified";
  return { ...wait, reason: `${reason}${cause}`, code, needsOperator: true, nextAction: { kind: "resume", switchId } };
}

function awaitVersions({ plan, cycles, now }: ReplacementFacts, reason: string, switchId: string): ReplacementWait {
  const isLate = plan.step === "versions" && now.getTime() - Date.parse(plan.since) > READING_MS;
  const late = isLate && ({ code: "unconfirmed", needsOperator: true } as const);
  const wantsRack = !isLate && Object.keys(cycles).length > 0;
  return { kind: "wait", step: "versions", reason, nextAction: { kind: "refresh", switchId }, wantsRack, ...late };
}

interface Present extends ReplacementFacts {
  tray: SwitchRecord;
  rack: RackRecord;
}

function request(facts: Present, step: CycleStep, plan: CyclePlan, scope: string[]): ReplacementMove {
  const { rack, members, obstacles } = facts;
  const refusal = whyNoCycle(rack, members, obstacles, newCycle({ id: "", requestedAt: "", plan, scope }));
  if (!refusal) return { kind: "request", step, plan, scope };
  const { code, message, isBusy, nextAction = { kind: "explain-rack", rackId: rack.id } } = refusal;
  const drain = code === "held" ? "; it has been asked to drain" : "";
  const reason = `waiting to start ${WORK[step]}: ${message}${drain}`;
  const wantsRack = code === "held" || (isBusy && Object.keys(facts.cycles).length > 0);
  return { kind: "wait", step, reason, code, needsOperator: !isBusy, nextAction, wantsRack };
}

function level(facts: Present, gaps: Gap[], others: VersionMap[]): ReplacementMove {
  const { plan, tray, cycles } = facts;
  const step = gaps.some(({ component }) => component === NVOS) ? "nvos" : "firmware";
  const update = plan.plans[step];
  const unlevel = `the new tray is not level with its rack: ${describeGaps(gaps)}`;
  const code = gaps.some(({ runs }) => runs !== null) ? "versionMismatch" : "unconfirmed";
  if (!update || cycles[step]) return fail(facts, code, unlevel, "Get a manifest with those versions for --manifest");
  // The rack may have been upgraded while this waited.
  const disagrees = whyDisagrees(update[step]?.wanted ?? [], others);
  if (disagrees) return fail(facts, "badManifest", `${unlevel}; its manifest ${disagrees}`, "Get another manifest");
  return request(facts, step, update, [tray.id]);
}

function succeed({ plan, tray, cycles }: Present, fabric: string): ReplacementMove {
  const flashed = [cycles.nvos && "NVOS", cycles.firmware && "firmware"].filter(Boolean).join(" and ");
  const how = flashed ? `its ${flashed} brought to the rack's versions` : "nothing to flash";
  return {
    kind: "end",
    state: "succeeded",
    message: `${tray.name} has replaced the tray ${plan.old.bmcMac}, with ${how}; ${fabric}`,
  };
}

/** The fabric takes every switch of the rack, so it also waits for any other new tray to be level. */
function join(facts: Present, unlevel: SwitchRecord | undefined): ReplacementMove {
  const { plan, tray, rack, members, cycles, missingMacs, replacingMacs } = facts;
  // A record that is made anew for a tray that was in this fabric once has its id, but no status.
  const status = rack.state.state === "ready" && rack.fabricMembers?.includes(tray.id) && tray.fabricManagerStatus;
  const isUnflashedSince = status && (status.cycle_id === rack.cycle?.id || !(cycles.nvos || cycles.firmware));
  if (isUnflashedSince) return succeed(facts, "another cycle took it into the fabric");
  if (!plan.plans.fabric) return succeed(facts, "this backend configures no fabric");
  if (!unlevel && !missingMacs.some((mac) => replacingMacs.includes(mac))) {
    const scope = members.map(({ id }) => id);
    return request(facts, "fabric", plan.plans.fabric, scope);
  }
  const what = unlevel ? `the other new tray ${unlevel.name} to be level` : "another tray that is being replaced";
  const nextAction = { kind: "explain-rack", rackId: rack.id } as const;
  // Nothing levels a tray that was added by hand.
  const isByHand = unlevel && !replacingMacs.includes(unlevel.bmcMac ?? "");
  const stuck = isByHand && ({ code: "versionMismatch", needsOperator: true } as const);
  return { kind: "wait", step: "fabric", reason: `waiting for ${what}`, nextAction, ...stuck };
}

function levelAndJoin(facts: Present): ReplacementMove {
  const { tray, rack, members, versions, reading, cycles } = facts;
  if (cycles.fabric) return succeed(facts, "it is in the fabric");
  if (rack.state.state === "created" || rack.state.state === "discovering") {
    const reason = `waiting for the rack, which is in ${rackStateLabel(rack.state)}`;
    return { kind: "wait", step: "fabric", reason, nextAction: { kind: "explain-rack", rackId: rack.id } };
  }

  const newcomers = newcomersOf(rack, members);
  const versionsOf = ({ id }: SwitchRecord): VersionMap => versions.get(id) ?? {};
  const peers = members.filter((one) => one.id !== tray.id && !newcomers.includes(one));
  const wanted = rackVersions(peers.map(versionsOf));
  if (peers[0] && wanted.size === 0)
    return awaitVersions(facts, "waiting for the versions of the rack's other switches", peers[0].id);
  const gaps = gapsOf(versionsOf(tray), wanted);
  if (reading.isOwed || (reading.problem && gaps.some(({ runs }) => runs === null))) {
    const why = reading.problem ? `: ${reading.problem}` : "";
    return awaitVersions(facts, `waiting for the new tray's versions${why}`, facts.plan.bmcMac);
  }
  if (gaps.length > 0) return level(facts, gaps, peers.map(versionsOf));
  return join(
    facts,
    newcomers.find((one) => gapsOf(versionsOf(one), wanted).length > 0),
  );
}

export function nextMove(facts: ReplacementFacts): ReplacementMove {
  const { plan, expected, tray, rack } = facts;
  if (!expected || tray?.deleted || tray?.state.state === "decommissioning") {
    const message = "the new tray has been removed, retired, or moved to another rack";
    return { kind: "end", state: "failed", code: "removed", message };
  }
  const awaited = awaitCycles(facts);
  if (awaited) return awaited;
  if (!tray) {
    return {
      kind: "wait",
      step: "discovery",
      reason: `waiting for the new tray to appear${expected.problem ? `: ${expected.problem}` : ""}`,
      code: expected.code ?? undefined,
      needsOperator: expected.isMissing,
      nextAction: { kind: "explain", switchId: plan.bmcMac },
    };
  }
  if (!rack) return fail(facts, "removed", "the rack has been removed", "Import it again");
  // A tray leaves ReProvisioning a moment after its cycle has ended, and that is no bring-up.
  if (tray.state.state === "reprovisioning" && !facts.cycles.fabric) {
    const wantsRack = Object.keys(facts.cycles).length > 0;
    return {
      kind: "wait",
      step: plan.step,
      reason: "waiting for the rack to release the new tray",
      wantsRack,
    };
  }
  return isUsable(tray) || facts.cycles.fabric ? levelAndJoin({ ...facts, tray, rack }) : awaitBringUp(facts, tray);
}
