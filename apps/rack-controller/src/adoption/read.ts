// Reads the fabric of a rack that has adopted switches, in place of configuring it (X41).
import {
  ADOPTION_RECHECK_MS,
  ADOPTION_RETRY,
  backoffMs,
  cannot,
  isNewsToRack,
  isRotating,
  isUsable,
  type SwitchRecord,
} from "@signalbox/model";
import { type FabricProblem, FabricProblemKind } from "@signalbox/proto/internal";
import { mapFinalDecision } from "@signalbox/reconciler";
import { describeFailures } from "../activities/cycle.ts";
import { fabricStatusOf } from "../activities/primary.ts";
import { ask, proceed, type RackDecision, type RackFacts } from "../decision.ts";
import { type FabricEvidence, judgeFabric } from "./judge.ts";
import { againstNico } from "./nico.ts";

/** When to read again, if there is a finding. */
type Again = "soon" | "later" | "never";

const AT_REST = ["ready", "maintenance", "error"];
const PASSING = ["created", "fetchinfo", "validating", "bomvalidating"];
/** A switch that stops on its way does not wake its rack. */
const PASSING_MS = 15_000;

/** Such a rack never begins a cycle by itself. */
export function isAdopted({ expected, expectsAdoption, members }: RackFacts): boolean {
  return Boolean(expected?.adoption) || expectsAdoption || members.some(({ adoption }) => adoption);
}

function isRead(one: SwitchRecord): boolean {
  return Boolean(one.adoption?.readAt) && (AT_REST.includes(one.state.state) || isRotating(one));
}

/** The backend logs in to each switch that it is asked about. */
function mayAsk(one: SwitchRecord): boolean {
  if (one.pause || one.passwordOwed) return false;
  return one.adoption ? isRead(one) && one.adoption.problem !== "nvosLoginRefused" : isUsable(one);
}

/** It is about to have news, and one reading of the fabric then serves for all. */
function isPassing({ adoption, state, phase, pause, outcome }: SwitchRecord): boolean {
  if (!adoption || pause) return false;
  // Its login is about to be held back, and with it the reading of the whole rack.
  if (isRotating({ state, phase })) return true;
  if (state.state === "initializing") return outcome?.outcome === "transition";
  return PASSING.includes(state.state) || (state.state === "ready" && !adoption.readAt);
}

/** Whether the last reading covers the switches as they are now. */
export function isFabricRead({ record, members }: RackFacts): boolean {
  const isAwaited = (one: SwitchRecord): boolean =>
    record.state.state === "discovering" && isUsable(one) && record.adoption?.readFor[one.id] === undefined;
  const hasNews = (one: SwitchRecord): boolean =>
    one.adoption ? isRead(one) && isNewsToRack(one.id, one.adoption, record.adoption) : isAwaited(one);
  return Boolean(record.adoption) && !members.some(hasNews);
}

/** What each switch's own NVUE has said. It may be old, so it never goes against a fabric that was configured since. */
function ownWord({ members, record }: RackFacts, ids: string[]): Pick<FabricEvidence, "enabled" | "unread"> {
  const stateOf = (id: string): boolean | null =>
    record.cycle?.primary ? null : (members.find((one) => one.id === id)?.adoption?.isClusterEnabled ?? null);
  return { enabled: ids.filter(stateOf), unread: ids.filter((id) => stateOf(id) === null) };
}

function store(facts: RackFacts, evidence: FabricEvidence, again: Again): RackDecision {
  const { record, members, now } = facts;
  const { primary, findings, ...verdict } = judgeFabric(facts, evidence);
  const nico = againstNico(facts, evidence);
  // Without a backend that configures fabrics, there is nothing to ask an operator for.
  const fabric = again === "never" ? "unknown" : verdict.fabric;
  const failures = again === "soon" ? (record.adoption?.failures ?? 0) + 1 : 0;
  const afterMs = again === "soon" ? backoffMs(failures, ADOPTION_RETRY, 1) : ADOPTION_RECHECK_MS;
  const dueAt = findings.length > 0 && again !== "never" ? new Date(now.getTime() + afterMs).toISOString() : null;
  const readFor = Object.fromEntries(
    members
      .filter((one) => (one.adoption ? isRead(one) : isUsable(one)))
      .map(({ id, adoption }) => [id, adoption?.newsAt ?? ""]),
  );
  // A tray that was brought up here, and has been in no cycle, is not part of the fabric (X28).
  const inFabric = members.filter((one) => one.adoption || one.fabricManagerStatus).map(({ id }) => id);
  const statuses = Object.entries(evidence.statuses ?? {}).filter(([id]) => inFabric.includes(id));
  const isFilling = record.state.state === "created" || record.state.state === "discovering";
  const known = isFilling ? null : record.fabricMembers;
  return proceed("its fabric has been read", {
    adoption: { readFor, dueAt, failures, fabric, findings: [...findings, ...nico.findings] },
    primary: primary ?? nico.primary,
    fabricMembers: known ?? (fabric === "verified" ? inFabric : null),
    writes: Object.fromEntries(statuses.map(([id, fabricManagerStatus]) => [id, { fabricManagerStatus }])),
  });
}

const againAfter = ({ kind }: FabricProblem): Again => (kind === FabricProblemKind.UNANSWERED ? "soon" : "later");

function readServices(facts: RackFacts, switchIds: string[], evidence: FabricEvidence): RackDecision {
  if (switchIds.length === 0) return store(facts, evidence, "later");
  const troubled = (why: string): string[] => [...evidence.troubles, `the fabric managers could not be read: ${why}`];
  return ask("readFabricServices", { switchIds }, ({ problem, services }) => {
    if (problem) return store(facts, { ...evidence, troubles: troubled(problem.message) }, againAfter(problem));
    const all = services.map((service, index) => ({
      switchId: switchIds[index] ?? "",
      status: fabricStatusOf(service),
    }));
    const failed = all.flatMap(({ switchId, status }) =>
      status.error_message && evidence.enabled.includes(switchId) ? { switchId, message: status.error_message } : [],
    );
    const statuses = Object.fromEntries(
      all.flatMap(({ switchId, status }) => (status.error_message ? [] : [[switchId, status]])),
    );
    const troubles = failed.length > 0 ? troubled(describeFailures(facts, failed)) : evidence.troubles;
    return store(facts, { ...evidence, statuses, troubles }, "later");
  });
}

function readFabric(facts: RackFacts): RackDecision {
  const { members, policy, profile } = facts;
  const everyId = members.map(({ id }) => id);
  const without = (why: string, again: Again): RackDecision =>
    store(facts, { ...ownWord(facts, everyId), troubles: [`the fabric could not be read: ${why}`] }, again);
  const impossible = cannot(policy.backend, "fabric");
  if (impossible) return without(impossible, "never");
  if (!profile) return without("the rack has no profile", "later");
  const switchIds = members.filter(mayAsk).map(({ id }) => id);
  if (switchIds.length === 0) return without("none of its switches can be asked", "later");

  return ask("readFabric", { switchIds }, ({ problem, members: answers, topology }) => {
    if (problem) return without(problem.message, againAfter(problem));
    const all = answers.map((answer, index) => ({ ...answer, switchId: switchIds[index] ?? "" }));
    const answered = all.filter(({ errorMessage }) => !errorMessage);
    const answeredIds = answered.map(({ switchId }) => switchId);
    const failed = all.flatMap(({ switchId, errorMessage: message }) => (message ? { switchId, message } : []));
    const others = ownWord(
      facts,
      everyId.filter((id) => !answeredIds.includes(id)),
    );
    return readServices(facts, answeredIds, {
      enabled: [...answered.flatMap(({ enabled, switchId }) => (enabled ? switchId : [])), ...others.enabled],
      unread: others.unread,
      troubles: failed.length > 0 ? [`the fabric could not be read on ${describeFailures(facts, failed)}`] : [],
      topology,
    });
  });
}

function within(ms: number, usual: RackDecision): RackDecision {
  return mapFinalDecision(usual, (decision) =>
    decision.kind === "wait" ? { ...decision, recheckMs: Math.min(ms, decision.recheckMs ?? ms) } : decision,
  );
}

/**
 * Reads the fabric first if that is due, for a rack that is in no cycle. It does so even while the rack is short of
 * switches, since those that are there are in service, and their certificates depend on which is the primary.
 */
export function withAdoption(facts: RackFacts, usual: RackDecision): RackDecision {
  const { record, members, profile, now } = facts;
  if (usual.kind === "move") return usual;
  if (members.some(isPassing)) return within(PASSING_MS, usual);
  const { count = Number.POSITIVE_INFINITY } = profile?.rack_capabilities.switch ?? {};
  const isLastStep =
    record.state.state === "discovering" && isAdopted(facts) && members.filter(isUsable).length >= count;
  if ((isLastStep || members.some(isRead)) && !isFabricRead(facts)) return readFabric(facts);
  if (!record.adoption?.dueAt) return usual;
  const dueInMs = Date.parse(record.adoption.dueAt) - now.getTime();
  return dueInMs <= 0 ? readFabric(facts) : within(dueInMs, usual);
}
