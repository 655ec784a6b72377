// Accepts a replacement (X49). The old records go, the new tray is expected and the operation opens in one commit.

import { randomUUID } from "node:crypto";
import { status } from "@grpc/grpc-js";
import { isStuck, type Replacement, replacementTokenPath } from "@signalbox/model";
import type { ReplaceSwitchRequest, ReplaceSwitchResponse } from "@signalbox/proto/api";
import { RpcError } from "@signalbox/proto/grpc";
import {
  findOperations,
  findRemovedSwitches,
  latestOperations,
  lockAddresses,
  lockSwitchesAt,
  type OperationRecord,
  openOperations,
  type Queryable,
  readSwitchesAt,
  removeSwitches,
} from "@signalbox/store";
import { noteTargets } from "../audit/notes.ts";
import type { ApiContext } from "../context.ts";
import { editInventory, type InventoryEdit } from "../inventory/edit.ts";
import { readSwitches, withOrigin } from "../inventory/entries.ts";
import { describeExpected } from "../inventory/uniqueness.ts";
import { givenManifest } from "../manifests.ts";
import { readRack } from "../racks/requests.ts";
import { readToken } from "../racks/work.ts";
import { alreadyExists, failedPrecondition, invalid, quoted } from "../refusals.ts";
import { changedError, seenSteps } from "../requests/expected.ts";
import { recordWork } from "../requests/work.ts";
import { type ExpectedSwitchView, findExpectedSwitches, lockExplorations } from "../storage/inventory.ts";
import type { SwitchView } from "../storage/switches.ts";
import { operationMessages } from "../switches/messages.ts";
import { requestResume } from "../switches/requests.ts";
import { switchOrExpected } from "../switches/selection.ts";
import { planLevelling } from "./level-plans.ts";
import { type Entry, inheriting, requireNewTray } from "./new-entry.ts";
import { abandonJobs, requireDispensable, requireNoCycle } from "./old-tray.ts";

/** What a request turns out to be about. */
interface Swap extends Pick<Replacement, "rackId" | "bmcMac" | "old"> {
  entry?: Entry;
  /** Present while the old tray is on record, with its switch if it has appeared. */
  leaving?: { view: SwitchView | undefined };
  /** The last operation of this same replacement. */
  earlier?: OperationRecord;
}

const isOver = ({ state }: OperationRecord): boolean => state === "failed" || state === "cancelled";

async function expectedAt(db: Queryable, bmcMac: string | null): Promise<ExpectedSwitchView | undefined> {
  return (await findExpectedSwitches(db, { bmcMacs: bmcMac ? [bmcMac] : [] }))[0];
}

/** For a new tray that the inventory has already. `name` must mean it, or the tray that it replaces. */
async function repeatedSwap(
  db: Queryable,
  name: string,
  own: ExpectedSwitchView,
  entry?: Entry,
): Promise<Swap | undefined> {
  const [earlier] = await latestOperations(db, [own.bmcMac], "replace");
  if (!earlier) return undefined;
  const { rackId, bmcMac, old } = earlier.plan as Replacement;
  const named = await switchOrExpected(db, name).catch((error: unknown) => {
    if (!(error instanceof RpcError && error.code === status.NOT_FOUND)) throw error;
  });
  const meant = named ? [named] : [...(await findRemovedSwitches(db, name)), ...(name === old.name ? [old] : [])];
  if (own.rackId !== rackId || !meant.some((one) => one.bmcMac === bmcMac || one.bmcMac === old.bmcMac))
    return undefined;
  // The file may have been corrected meanwhile.
  const corrected = entry && earlier.state !== "succeeded" ? inheriting(entry, own) : undefined;
  return { rackId, bmcMac, old, earlier, entry: corrected };
}

async function findSwap(db: Queryable, name: string, entry: Entry | undefined): Promise<Swap> {
  const own = await expectedAt(db, entry?.bmcMac ?? (await switchOrExpected(db, name)).bmcMac);
  const repeated = own && (await repeatedSwap(db, name, own, entry));
  if (repeated) return repeated;
  if (!entry) throw invalid("entry", `is required, since ${quoted(name)} has no replacement to continue`);
  if (own)
    throw withOrigin(
      entry,
      alreadyExists(`bmc_mac_address: ${describeExpected(own)} is on record, so it is no new tray`),
    );

  const found = await switchOrExpected(db, name);
  const view = "state" in found ? found : undefined;
  const expected = await expectedAt(db, found.bmcMac);
  if (!expected?.rackId)
    throw failedPrecondition("incomplete", `${quoted(name)} is in no rack, so delete it and import the new tray`);
  const { name: oldName, description, labels } = found;
  // One that never appeared may have been entered with a wrong MAC, so the new entry may have its serial number.
  if (
    view &&
    [view.serialNumber, expected.serialNumber].some((one) => one.toLowerCase() === entry.serialNumber.toLowerCase())
  )
    throw withOrigin(entry, invalid("switch_serial_number", "is that of the old tray"));
  return {
    rackId: expected.rackId,
    bmcMac: entry.bmcMac,
    old: { id: view?.id ?? null, name: oldName || expected.bmcMac, bmcMac: expected.bmcMac },
    // A switch that was given no name goes by its id, which is the tray's.
    entry: inheriting(entry, { ...expected, name: oldName === view?.id ? "" : oldName, description, labels }),
    leaving: { view },
  };
}

function describeSwap(
  { old, bmcMac, entry, leaving }: Swap,
  { nvos, firmware, fabric }: Replacement["plans"],
): string[] {
  const addresses = [entry?.bmcIp && `BMC ${entry.bmcIp}`, entry?.nvosIp && `NVOS ${entry.nvosIp}`].filter(Boolean);
  const update = (part: string, manifest: string | undefined): string =>
    manifest
      ? `update its ${part} from ${manifest}, unless it is level`
      : `compare its ${part} with the rack's, and stop if it differs`;
  return [
    ...(leaving ? [`remove the records of ${old.name} (${old.bmcMac}), and send that tray nothing`] : []),
    `bring up ${bmcMac}${entry?.name ? ` as ${entry.name}` : ""}${addresses.length > 0 ? `, at ${addresses.join(" and ")}` : ""}`,
    update("NVOS", nvos?.nvos?.manifest.name),
    update("firmware", firmware?.firmware?.manifest.name),
    ...(fabric ? ["configure the rack's fabric, which takes all its switches out of service"] : []),
  ];
}

async function removeOldTray(tx: Queryable, { bmcMac }: Swap["old"]): Promise<void> {
  await lockAddresses(tx);
  await lockExplorations(tx, [bmcMac]);
  const records = [...(await lockSwitchesAt(tx, [bmcMac])).values()];
  await requireNoCycle(tx, bmcMac);
  await removeSwitches(tx, records);
}

export async function replaceSwitch(
  context: ApiContext,
  request: ReplaceSwitchRequest,
  requester: string,
): Promise<ReplaceSwitchResponse> {
  const { db, vault, log } = context;
  const { switch: name, dryRun, withoutManifest } = request;
  const [given] = readSwitches(
    "entry",
    request.entry ? [{ origin: request.entry.origin, message: request.entry.switch }] : [],
  );
  const manifest = request.manifest === "" ? undefined : givenManifest("manifest", request.manifest);
  const accessToken = readToken("access_token", request.accessToken);

  // Manifests and the old tray may be slow to answer, so they are asked before the inventory is locked.
  const seen = await findSwap(db, name, given);
  const { rackId, bmcMac, old } = seen;
  if (request.expected && !seenSteps(request.expected).has(old.bmcMac))
    throw changedError(`${quoted(name)} is now the tray with the BMC ${old.bmcMac}`);
  const exceptMacs = [old.bmcMac, bmcMac];
  const id = randomUUID();
  const tokenPath = replacementTokenPath(id);
  const rack = await readRack(db, rackId);
  if (seen.entry) await requireNewTray(db, seen.entry, exceptMacs);
  if (seen.leaving) await requireNoCycle(db, old.bmcMac);
  if (seen.leaving?.view && !request.force) await requireDispensable(context, seen.leaving.view);
  const plans =
    seen.earlier && !isOver(seen.earlier)
      ? (seen.earlier.plan as Replacement).plans
      : await planLevelling(context, rack, { manifest, accessToken, tokenPath, withoutManifest, exceptMacs });

  const digests = [plans.nvos?.nvos, plans.firmware?.firmware].map((part) => part?.manifest.digest);
  if (manifest && seen.earlier && !seen.earlier.endedAt && !digests.includes(manifest.digest)) {
    const operationId = seen.earlier.id;
    const message = `the replacement ${operationId} is open, and not with this manifest; cancel it first`;
    throw failedPrecondition("claimed", message, { kind: "cancel-operation", operationId });
  }

  let joined: OperationRecord | undefined;
  async function edit(tx: Queryable): Promise<InventoryEdit> {
    const { earlier, entry, leaving, ...swap } = await findSwap(tx, name, given);
    joined = earlier && !isOver(earlier) ? earlier : undefined;
    const wasPlanned = !seen.earlier || isOver(seen.earlier);
    if (swap.old.bmcMac !== old.bmcMac || swap.rackId !== rackId || !(joined || wasPlanned))
      throw failedPrecondition("tooLate", `${quoted(name)} has changed meanwhile; look at it, and ask again`);
    if (entry) await requireNewTray(tx, entry, exceptMacs);
    if (leaving && !dryRun) await removeOldTray(tx, old);
    const plan: Replacement = { ...swap, plans, cycleIds: {}, step: "discovery", since: rack.now.toISOString() };
    async function finish(): Promise<void> {
      await recordWork(tx, [[bmcMac, joined?.id ?? id]]);
      if (joined) return;
      const [slot, kind, state] = ["replacement", "replace", "running"] as const;
      await openOperations(tx, [{ id, target: bmcMac, slot, kind, requester, state, plan, dueAt: rack.now }]);
      if (accessToken && Object.values(plans).some((one) => one.tokenPath === tokenPath))
        await vault.write(tokenPath, { username: "access_token", password: accessToken });
    }
    return { switches: entry ? [entry] : [], removedBmcMacs: leaving ? [old.bmcMac] : [], finish };
  }
  await editInventory(context, edit, { dryRun });

  const answer = { rackId, name: old.name, oldBmcMac: old.bmcMac, newBmcMac: bmcMac, plan: describeSwap(seen, plans) };
  const operationId = joined?.id ?? (dryRun ? undefined : id);
  if (!dryRun && joined?.state !== "succeeded") {
    noteTargets({ switches: exceptMacs, operations: [operationId ?? id] });
    if (!joined) log.warn({ audit: true, old: old.bmcMac, bmcMac, requester }, "a switch is being replaced");
    await abandonJobs(context, old.bmcMac, requester);
    const stuck = [...(await readSwitchesAt(db, [bmcMac])).values()].filter((one) => isStuck(one) || one.passwordOwed);
    await requestResume(
      db,
      stuck.map((one) => one.id),
      { requester, dryRun: false },
    );
  }
  const [operation] = await operationMessages(db, await findOperations(db, { ids: operationId ? [operationId] : [] }));
  return { ...answer, operation, joined: joined !== undefined };
}
