// Which ports of a switch are probed, and when a silent one is an alert (H26). Pure.
import { type HealthReport, healthSignature, type NewReport, OWN_SOURCES } from "@signalbox/model";
import type { PortState } from "@signalbox/nvue";
import type { Decision } from "@signalbox/reconciler";
import { type Address, formatAddress } from "@signalbox/service/settings";
import type { PortRecord } from "@signalbox/store/site";
import type { LastRestart } from "../facts.ts";

export const NVOS_PROBE = "SwitchUnreachable";
const NMXT_PROBE = "NmxtUnreachable";

/** The retries follow each other closely, so that the default settings know of a dead NVOS within two minutes. */
const RETRY_MS = 4_000;
/** A graceful restart may leave the ports open for this long. */
const SHUTDOWN_MS = 60_000;

export interface Policy {
  isEnabled: boolean;
  /** Whether even a port that has never answered raises an alert. Otherwise we may just have no route to it. */
  expectsEveryPort: boolean;
  intervalMs: number;
  bootMs: number;
  alertAfter: number;
  nvosPort: number;
  nmxtPort: number;
}

type Ports = Partial<Record<string, PortRecord>>;

export interface PortFacts {
  id: string;
  /** Null if there is none, or it may lead to another tray. */
  nvosIp: string | null;
  isPrimary: boolean;
  /** Whether NVUE has ever been read. */
  isKnown: boolean;
  /** `absent`: paused or leaving. `busy`: not Ready, or at work that should not restart it. */
  activity: "running" | "busy" | "restarting" | "off" | "absent";
  ports: Ports;
  report: HealthReport | null;
  now: Date;
}

export interface PortCalls {
  probe(addresses: Address[]): Promise<PortState[]>;
  lastRestart: LastRestart;
}

export interface PortPatch {
  ports: Ports;
  isDown: boolean;
  report: NewReport | "confirm" | "withdraw" | undefined;
}

type PortDecision = Decision<never, PortPatch, PortCalls>;

interface Probed {
  id: string;
  name: string;
  address: Address;
}

interface Judged {
  id: string;
  record: PortRecord;
  /** Neither, for a silence that is no alert yet. */
  isOpen?: true;
  alert?: NewReport["alerts"][number];
  isRetried?: true;
}

function probedPorts({ nvosIp: host, isPrimary }: PortFacts, policy: Policy): Probed[] {
  if (!host) return [];
  const nvos = { id: NVOS_PROBE, name: "NVOS", address: { host, port: policy.nvosPort } };
  return isPrimary ? [nvos, { id: NMXT_PROBE, name: "NMX-T", address: { host, port: policy.nmxtPort } }] : [nvos];
}

function isExcused(facts: PortFacts, policy: Policy, id: string, restartedAt: Date | null): boolean {
  const openAt = facts.ports[id]?.openAt;
  const isExpected = policy.expectsEveryPort || openAt !== undefined || (id === NVOS_PROBE && facts.isKnown);
  if (facts.activity !== "running" || !isExpected) return true;
  if (!restartedAt || facts.now.getTime() - restartedAt.getTime() >= policy.bootMs) return false;
  const isUpAgain = Date.parse(openAt ?? "") >= restartedAt.getTime() + Math.min(SHUTDOWN_MS, policy.intervalMs);
  return !isUpAgain;
}

function judge(facts: PortFacts, policy: Policy, port: Probed, state: PortState, restartedAt: Date | null): Judged {
  const { id } = port;
  const [target, now] = [formatAddress(port.address), facts.now.toISOString()];
  if (state.kind === "open") return { id, record: { target, openAt: now }, isOpen: true };

  const before = facts.ports[id];
  const record = { target, openAt: before?.openAt };
  const earlier = before?.target === target ? before.failing : undefined;
  const standing = facts.report?.alerts.find((alert) => alert.id === id && alert.target === target);
  if (state.kind === "unknown") return { id, record: { ...record, failing: earlier }, alert: standing };
  if (!standing && isExcused(facts, policy, id, restartedAt)) return { id, record };

  const failing = { count: (earlier?.count ?? 0) + 1, since: earlier?.since ?? now };
  if (!standing && failing.count < policy.alertAfter) return { id, record: { ...record, failing }, isRetried: true };
  const message = `${port.name} takes no connection at ${target}: ${state.why}`;
  const alert = { id, target, message, classifications: ["Hardware"], in_alert_since: failing.since };
  return { id, record: { ...record, failing }, alert };
}

function reportOf({ report: stored }: PortFacts, judged: Judged[]): PortPatch["report"] {
  const successes = judged.flatMap(({ id, record: { target }, isOpen }) => (isOpen ? { id, target } : []));
  const alerts = judged.flatMap(({ alert }) => alert ?? []);
  // One lost packet should leave no mark in the history, so what was last said stands until the retries have decided.
  const undecided = judged.filter(({ isRetried }) => isRetried);
  const kept = stored?.successes.filter(({ id }) => undecided.some((port) => port.id === id)) ?? [];
  const fresh = { source: OWN_SOURCES.reachability, successes: [...successes, ...kept], alerts };
  if (fresh.successes.length + alerts.length === 0) return stored ? "withdraw" : undefined;
  if (!stored || healthSignature(fresh as HealthReport) !== healthSignature(stored)) return fresh;
  return undecided.length > 0 ? undefined : "confirm";
}

export function decide(facts: PortFacts, policy: Policy): PortDecision {
  const { activity, report } = facts;
  const isDown = activity === "off" || activity === "restarting";
  const wait = (patch: Omit<PortPatch, "isDown">, ms = policy.intervalMs): PortDecision => ({
    kind: "wait",
    reason: "until the next probe",
    recheckMs: Math.min(ms, policy.intervalMs),
    patch: { ...patch, isDown },
  });
  const unprobed = (): Ports =>
    Object.fromEntries(Object.entries(facts.ports).map(([id, port]) => [id, port && { ...port, failing: undefined }]));

  const withdrawn = report ? "withdraw" : undefined;
  if (!policy.isEnabled) return { kind: "remove", patch: { ports: {}, isDown, report: withdrawn } };
  const probed = probedPorts(facts, policy);
  if (probed.length === 0 || activity === "off" || activity === "absent")
    return wait({ ports: unprobed(), report: withdrawn });
  // Work under way raises no alert, but it may be the cure for one.
  if (activity !== "running" && !report?.alerts.length) return wait({ ports: unprobed(), report: undefined });

  function conclude(states: PortState[], restartedAt: Date | null): PortDecision {
    const judged = probed.map((port, index) => judge(facts, policy, port, states[index] as PortState, restartedAt));
    const ports = Object.fromEntries(judged.map(({ id, record }) => [id, record]));
    const isRetried = judged.some((port) => port.isRetried);
    return wait({ ports, report: reportOf(facts, judged) }, isRetried ? RETRY_MS : undefined);
  }

  return {
    kind: "call",
    name: "probe",
    request: probed.map(({ address }) => address),
    onReply(states) {
      if (states.every(({ kind }) => kind === "open")) return conclude(states, null);
      if (states[0]?.kind === "unknown") return wait({ ports: facts.ports, report: undefined });
      return { kind: "call", name: "lastRestart", request: facts.id, onReply: (at) => conclude(states, at) };
    },
  };
}
