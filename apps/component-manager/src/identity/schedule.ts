// When a switch's NVOS is read in the background, for what, and what is stored of it (X34, H20, H25). Pure.
import {
  adoptionRefusal,
  backoffMs,
  type HealthReport,
  isUsable,
  type NewReport,
  type NvosStatus,
  whyHeldBack,
} from "@signalbox/model";
import { NoConnection, type SwitchFault, unreadableLeakage } from "@signalbox/nvue";
import type { Decision } from "@signalbox/reconciler";
import type { LastRestart } from "../health/facts.ts";
import { GRID_SLACK_MS } from "../health/grid.ts";
import { hasStaleAlerts } from "../health/nvue-leaks.ts";
import type { Subject } from "./reader.ts";

const FIRST_RETRY_MS = 5_000;
/** So that no more than three refusals fall within a quarter of an hour. */
const FIRST_LOGIN_RETRY_MS = 10 * 60_000;
/** For a switch in doubt, and for one that cannot be asked yet. */
const SOON_MS = 30_000;
const FAILURES_BEFORE_ALERT = 3;

export interface Pace {
  /** For a tray whose leaks NVUE has to watch. */
  oftenMs: number;
  seldomMs: number;
  bootMs: number;
}

export interface HealthFacts {
  isOff: boolean;
  /** It or its rack. */
  isPaused: boolean;
  bmcSeesDry: boolean;
  /** The TCP probe finds NVOS's port closed. */
  isPortClosed: boolean;
  nvueLeaks: HealthReport | null;
  bmcLeaks: HealthReport | null;
  now: Date;
}

export interface Watched extends Subject {
  isClaimed: boolean;
  /** Undefined for a switch that has not been discovered. */
  health: HealthFacts | undefined;
}

export interface Wanted {
  leakage: boolean;
  status: boolean;
}

/** It holds nothing that another tray may have said. */
export interface Reading {
  /** Of the serial number or of the leak sensors. */
  fault?: SwitchFault;
  /** Null for an NVOS that has no such path. */
  leakage?: NewReport | null;
  status?: NvosStatus;
}

export interface WatchCalls {
  read(request: { watched: Watched; wanted: Wanted }): Promise<Reading>;
  lastRestart: LastRestart;
}

export interface WatchPatch {
  /** Readings that have failed in a row. */
  failures?: number;
  isLoginRefused?: boolean;
  /** `first`: the switch has just been read for the first time, and takes its turn among the others that have. */
  statusInMs?: number | "first";
  leakage?: NewReport | "stale";
  status?: NvosStatus;
}

type WatchDecision = Decision<never, WatchPatch, WatchCalls>;

export function decide(watched: Watched, pace: Pace): WatchDecision {
  const { record, identity, isClaimed, health } = watched;
  const after = (ms: number, patch?: WatchPatch): WatchDecision => ({
    kind: "wait",
    reason: "until the next reading",
    recheckMs: Math.min(ms, pace.seldomMs),
    patch,
  });
  const silence: WatchPatch = health && hasStaleAlerts(health.nvueLeaks, health.bmcLeaks) ? { leakage: "stale" } : {};
  if (!record || !health || record.state.state === "decommissioning")
    return identity.addressDoubt ? after(SOON_MS, silence) : { kind: "idle", patch: silence };

  // The first reading is part of bring-up, and asks for the serial number alone.
  const isKnown = identity.nvosSerial !== null || identity.statusDueAt !== null;
  const watchesLeaks = isKnown && (!health.bmcSeesDry || Boolean(health.nvueLeaks?.alerts.length));
  const soonMs = Math.min(SOON_MS, pace.oftenMs);
  // Other work may be restarting NVOS or changing its password, and a paused switch is its technician's. But a doubt
  // holds that work up, and only a reading can lift it.
  if (!identity.nvosDoubt) {
    if (health.isOff || record.pause) return after(soonMs, silence);
    const isAtRest = isUsable(record) || (watchesLeaks && ["ready", "error"].includes(record.state.state));
    if (isClaimed || !isAtRest) return after(soonMs);
    if (identity.heldBack.includes("nvos")) {
      // No rotation is at work, so this may last, and it must not look as if somebody were watching for leaks.
      const isMissed = watchesLeaks && health.nvueLeaks !== null && !health.isPaused;
      return after(soonMs, isMissed ? { leakage: unreadableLeakage(whyHeldBack("nvos")) } : undefined);
    }
    if (adoptionRefusal(record) === "pending") return after(Math.min(soonMs, FIRST_RETRY_MS));
    // Dead switches would take up the connections that the living need.
    if (health.isPortClosed && identity.failures > 0) return after(soonMs);
  }

  const usualMs = identity.doubts.length > 0 ? soonMs : watchesLeaks ? pace.oftenMs : pace.seldomMs;
  const statusInMs = identity.statusDueAt && identity.statusDueAt.getTime() - health.now.getTime();
  const slackMs = Math.min(GRID_SLACK_MS, pace.seldomMs / 10);
  const wanted = { leakage: isKnown, status: statusInMs !== null && statusInMs <= slackMs };

  function afterSuccess({ leakage, status }: Reading): WatchDecision {
    const patch = { failures: 0, isLoginRefused: false, leakage: leakage === null ? silence.leakage : leakage, status };
    const nextMs = leakage?.alerts.length ? Math.min(usualMs, pace.oftenMs) : usualMs;
    if (statusInMs === null) return after(nextMs, { ...patch, statusInMs: "first" });
    if (wanted.status) return after(nextMs, { ...patch, statusInMs: status ? pace.seldomMs : undefined });
    return after(Math.min(nextMs, statusInMs), patch);
  }

  const afterFault = (fault: SwitchFault, status: NvosStatus | undefined): WatchDecision => {
    const failures = identity.failures + 1;
    const isLoginRefused = fault.reason === "LoginRefused";
    const heldMs = watchesLeaks
      ? backoffMs(failures, { firstMs: FIRST_LOGIN_RETRY_MS, maxMs: pace.seldomMs })
      : pace.seldomMs;
    const retryMs = isLoginRefused ? heldMs : backoffMs(failures, { firstMs: FIRST_RETRY_MS, maxMs: usualMs });
    const patch = { failures, isLoginRefused, status, statusInMs: status && pace.seldomMs };
    // A port that takes no connection has its own alert, and sensors that were never read may be out of our reach.
    const isLasting = isLoginRefused ? identity.isLoginRefused : failures >= FAILURES_BEFORE_ALERT;
    const isMissed =
      watchesLeaks && (health.nvueLeaks !== null || status !== undefined) && !(fault instanceof NoConnection);
    if (!isLasting || !isMissed || health.isPaused || health.isOff || isClaimed) return after(retryMs, patch);
    return {
      kind: "call",
      name: "lastRestart",
      request: record.id,
      onReply(at) {
        const isBooting = at !== null && health.now.getTime() - at.getTime() < pace.bootMs;
        return after(retryMs, isBooting ? patch : { ...patch, leakage: unreadableLeakage(fault.message) });
      },
    };
  };

  return {
    kind: "call",
    name: "read",
    request: { watched, wanted },
    onReply: (reading) => (reading.fault ? afterFault(reading.fault, reading.status) : afterSuccess(reading)),
  };
}
