// The last step before a call is sent. One transaction asks the gate, records the intent and notes the call on each
// switch's claim, so that nothing can change between the answer and the record (X30).
import { randomUUID } from "node:crypto";
import {
  type Action,
  type Addresses,
  actionName,
  type Claim,
  type GateFacts,
  type GateRequest,
  gate,
  type Holder,
  hasYetToDisableMtls,
  isFlash,
  obstaclesOn,
  type Refusal,
  type SwitchRecord,
} from "@signalbox/model";
import {
  AWAITING_HOLD,
  awaitsHold,
  type Database,
  findToBeAdopted,
  insertRows,
  inTransaction,
  lockObstacles,
  lockSwitchesAt,
  outdateVersions,
  type Queryable,
  readRackPauses,
  readSwitchesAt,
  saveClaims,
  setPasswordOwed,
  updateRows,
} from "@signalbox/store";
import { calls } from "@signalbox/store/ledger";
import { identities } from "@signalbox/store/site";
import { sql } from "drizzle-orm";
import type { Node } from "../backends/backend.ts";
import { mayRenewBmcCertificate } from "../identity/policy.ts";
import { readCalls } from "./ledger.ts";

/** Whose call it is. */
export type Caller =
  /** A switch's own controller. */
  | { route: "routed"; switchId: string }
  | { route: "rack"; rackId: string; cycleId: string }
  | { route: "direct"; holder: Holder; hasClaim: boolean };

export interface IntentTarget extends Pick<Node, "id" | "bmc" | "nvos">, Pick<GateFacts, "unconfirmed"> {
  bmcMac: string;
}

export interface Intent {
  key: string;
  action: Action;
  caller: Caller;
  /** They are admitted all or none. */
  targets: IntentTarget[];
  traceparent?: string | null;
}

/** `recorded`: the key has been used, so the ledger has the answer. */
export type Admission = "admitted" | "recorded" | Refusal;

export interface Deadlines {
  /** For the backend's answer. */
  answerMs: number;
  /** For a flash or a reset to end, should its outcome be unknown. */
  settleMs: number | undefined;
}

function ownerOf(caller: Caller): Holder["owner"] {
  if (caller.route === "direct") return caller.holder.owner;
  return caller.route === "rack" ? { kind: "rack", id: caller.rackId } : { kind: "switch", id: caller.switchId };
}

function operationOf(caller: Caller, claim: Claim | null): GateRequest["operation"] {
  if (caller.route === "direct") return { id: caller.holder.id, hasClaim: caller.hasClaim };
  if (caller.route === "rack") return { id: caller.cycleId, hasClaim: true };
  // A switch's controller does one thing at a time, so an open claim of that switch is for this call.
  return claim?.isOpen && claim.holder.owner.id === caller.switchId
    ? { id: claim.holder.id, hasClaim: true }
    : undefined;
}

/** The gate judges the addresses that the switch has now, so the call must be going to those. */
function hasMoved({ bmc, nvos }: IntentTarget, now: Addresses | undefined): boolean {
  return (bmc !== null && bmc.ip !== now?.bmcIp) || (nvos !== null && nvos.ip !== now?.nvosIp);
}

function refusalOf(
  { key, action, caller }: Intent,
  facts: GateFacts & IntentTarget & { givesWay: boolean },
  now?: Addresses,
): Refusal | undefined {
  if (hasMoved(facts, now))
    return { code: "tooLate", message: "the switch's address changed while the call was being prepared" };
  if (caller.route === "routed" && facts.record?.callKey !== key)
    return { code: "tooLate", message: "the switch has moved on since this call was decided" };
  // The import that asks for an adoption may also bring what this call had been waiting for (X41).
  if (caller.route === "routed" && facts.givesWay)
    return { code: "tooLate", message: "the switch is to be adopted, so its bring-up sends nothing" };
  return gate({ route: caller.route, action, operation: operationOf(caller, facts.claim) }, facts);
}

/** The claim that an admitted call goes under. */
function claimFor({ caller }: Intent, claim: Claim | null): Omit<Claim, "call"> {
  // The gate has let the call through, so a claim that is in force is the caller's own.
  if (claim) return claim;
  if (caller.route === "direct") return { holder: caller.holder, isOpen: false };
  const holder: Holder = { id: randomUUID(), kind: "bring-up", requester: "switch-controller", owner: ownerOf(caller) };
  return { holder, isOpen: false };
}

async function admitIn(tx: Queryable, intents: Intent[], { answerMs, settleMs }: Deadlines): Promise<Admission[]> {
  // This comes first, so that what is read below includes whatever a failover has held (X35).
  const hasFailedOver = await awaitsHold(tx);
  const macs = intents.flatMap(({ targets }) => targets.map(({ bmcMac }) => bmcMac));
  // An image changes its switch's record, and switches are locked before claims.
  const locked = intents.some(({ action }) => action.kind === "image") && (await lockSwitchesAt(tx, macs));
  const obstacles = await lockObstacles(tx, macs);
  const { now } = obstacles;
  const records = locked || (await readSwitchesAt(tx, macs));
  const toBeAdopted = await findToBeAdopted(
    tx,
    [...records].flatMap(([bmcMac, record]) => (hasYetToDisableMtls(record) ? bmcMac : [])),
  );
  const rackPauses = await readRackPauses(
    tx,
    intents.flatMap(({ caller }) => (caller.route === "rack" ? caller.rackId : [])),
  );
  const used = new Set(
    (
      await readCalls(
        tx,
        intents.map(({ key }) => key),
      )
    ).map(({ key }) => key),
  );

  const deadline = new Date(now.getTime() + answerMs);
  const settlesAt = settleMs === undefined ? null : new Date(now.getTime() + Math.max(settleMs, answerMs));
  const taken = new Map<string, Claim>();
  const rows: (typeof calls.$inferInsert)[] = [];
  const owed: [SwitchRecord, string][] = [];
  const flashed: Partial<typeof identities.$inferSelect>[] = [];
  const outdated: { id: string; flashKey: string }[] = [];
  const admissions = intents.map((intent): Admission => {
    const { key, action, caller, targets, traceparent } = intent;
    if (used.has(key)) return "recorded";
    if (hasFailedOver) return { code: "rejected", message: AWAITING_HOLD };
    const rackPause = (caller.route === "rack" && rackPauses.get(caller.rackId)) || null;
    const asked = targets.map((target) => {
      const found = obstaclesOn(obstacles, target.bmcMac);
      const claim = taken.get(target.bmcMac) ?? found.claim;
      const record = records.get(target.bmcMac) ?? null;
      return { ...target, ...found, claim, record, rackPause, givesWay: toBeAdopted.has(target.bmcMac) };
    });
    for (const facts of asked) {
      const refusal = refusalOf(intent, facts, obstacles.identities.get(facts.bmcMac));
      if (refusal) return refusal;
    }

    const name = actionName(action);
    const { kind: waiterKind, id: waiterId } = ownerOf(caller);
    const heldUntil = (settlesAt ?? deadline).toISOString();
    for (const { id: nodeId, bmcMac, claim, record } of asked) {
      rows.push({
        key,
        bmcMac,
        nodeId,
        action: name,
        waiterKind,
        waiterId,
        status: "in_flight",
        deadline,
        settlesAt,
        traceparent,
      });
      if (mayRenewBmcCertificate(action)) flashed.push({ bmcMac, bmcFlash: { key, until: heldUntil } });
      if (isFlash(action.kind) && record) outdated.push({ id: record.id, flashKey: key });
      taken.set(bmcMac, {
        ...claimFor(intent, claim),
        call: {
          key,
          nodeId,
          action: name,
          outcome: "in_flight",
          sentAt: now.toISOString(),
          heldUntil,
          dueBy: settlesAt?.toISOString(),
        },
      });
      if (action.kind === "image" && record) owed.push([record, record.passwordOwed ?? key]);
    }
    return "admitted";
  });

  const inserted = await insertRows(tx, calls, rows, sql`on conflict do nothing returning key`);
  if (inserted.length < rows.length) throw new Error("a call's key was withdrawn while the call was being admitted");
  await saveClaims(tx, taken, now);
  await setPasswordOwed(tx, owed);
  await updateRows(tx, identities, "bmcMac", flashed);
  await outdateVersions(tx, outdated);
  return admissions;
}

/** Commits each intent for all of its switches or for none. Only an admitted one may be sent. */
export function admit(db: Database, intents: Intent[], deadlines: Deadlines): Promise<Admission[]> {
  return inTransaction(db, (tx) => admitIn(tx, intents, deadlines));
}
