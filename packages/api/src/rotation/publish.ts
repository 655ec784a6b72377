// Publishes the next version of a password, for both APIs.
//
// Vault and database cannot commit together. So the secret is created and read back first, and only then does the
// target rise (W08). A request that stops between the two leaves a secret that the next one adopts (W09).
import { status } from "@grpc/grpc-js";
import { ServiceUnavailable, type Vault } from "@signalbox/bus";
import {
  errorMessage,
  generatePassword,
  OWN_SITE_NVOS_LOGIN_PATH,
  type PasswordFamily,
  sitePasswordPath,
  whyWeak,
} from "@signalbox/model";
import type { RotatePasswordRequest, RotatePasswordResponse } from "@signalbox/proto/api";
import { RpcError } from "@signalbox/proto/grpc";
import {
  editRotations,
  grantTurns,
  inTransaction,
  type Queryable,
  queueLagging,
  readRotationTargets,
} from "@signalbox/store";
import { rotationRecords, rotationTargets } from "@signalbox/store/site";
import { and, eq, sql } from "drizzle-orm";
import type { ApiContext } from "../context.ts";
import { readLoginPart } from "../fields.ts";
import { inChunks } from "../inventory/logins.ts";
import { failedPrecondition, invalid } from "../refusals.ts";
import { recordAnswer } from "../requests/work.ts";
import { checkedReason } from "../switches/pause.ts";
import { isEnabled, whyNoNvosRotation } from "./families.ts";
import { requireNvosLogins } from "./logins.ts";
import { countStandings } from "./standings.ts";
import { total } from "./status.ts";

export interface Publication extends Partial<Omit<RotatePasswordRequest, "family" | "requestId">> {
  family: PasswordFamily;
  requester: string;
}

export function requireNvosRotation({ settings }: ApiContext): void {
  const impossible = whyNoNvosRotation(settings);
  if (impossible) throw failedPrecondition("unsupported", `NVOS passwords cannot be rotated: ${impossible}`);
}

function checkPassword({ family, password, perSwitch }: Publication): void {
  if (password === undefined) return;
  if (perSwitch) throw invalid("password", "cannot be given when each switch is to have its own");
  const weakness = whyWeak(family, readLoginPart("password", password));
  if (weakness) throw invalid("password", weakness);
}

/** Devices that still have the password would count as rotated, with one that may have leaked. */
async function requireUnused(vault: Vault, { family, password }: Publication, next: number): Promise<void> {
  if (password === undefined) return;
  const versions = Array.from({ length: next }, (_, version) => sitePasswordPath(family, version));
  // The BMCs' first password is their version 0.
  const paths = family === "nvos" ? [...versions, OWN_SITE_NVOS_LOGIN_PATH] : versions;
  const stored = await inChunks(paths, (path) => vault.read(path));
  const used = paths.find((_, index) => stored[index]?.password === password);
  if (used) throw invalid("password", `must be new, and the site has had this one, at ${used}`);
}

/** Says whether the vault had the version already. */
async function storeSecret(vault: Vault, { family, password, dryRun }: Publication, version: number): Promise<boolean> {
  const path = sitePasswordPath(family, version);
  const wanted = password ?? generatePassword();
  const isNew = !dryRun && (await vault.create(path, { username: "", password: wanted }));
  const stored = (await vault.read(path))?.password;
  if (dryRun && stored === undefined) return false;
  if (stored === undefined || (isNew && stored !== wanted))
    throw new RpcError(
      status.INTERNAL,
      `the vault did not give back what was stored at ${path}, so nothing is published`,
    );
  const taken = `the vault already has version ${version}, at ${path}, and a version is never overwritten`;
  const weakness = whyWeak(family, stored);
  if (weakness)
    throw failedPrecondition(
      "inUse",
      `${taken}, but a password ${weakness}; rotate once with --per-switch to pass it by`,
    );
  if (password !== undefined && stored !== password)
    throw failedPrecondition("inUse", `${taken}; rotate once without a password to adopt it, and then with yours`);
  return !isNew;
}

function asInternal(error: unknown): never {
  if (!(error instanceof ServiceUnavailable)) throw error;
  throw new RpcError(status.INTERNAL, `the vault failed, so nothing is published: ${errorMessage(error)}`);
}

const overtaken = (version: number): RpcError =>
  failedPrecondition("changed", `another request has published version ${version} meanwhile, so this one did nothing`);

async function raiseTarget(tx: Queryable, row: Omit<typeof rotationTargets.$inferInsert, "startedAt">): Promise<Date> {
  const values = { ...row, startedAt: sql`now()` };
  const [raised] = await tx
    .insert(rotationTargets)
    .values(values)
    .onConflictDoUpdate({
      target: rotationTargets.family,
      set: values,
      setWhere: eq(rotationTargets.targetVersion, row.targetVersion - 1),
    })
    .returning();
  if (!raised) throw overtaken(row.targetVersion);
  return raised.startedAt;
}

/** A device that would not take the last password need not sit out its quarantine for the next (W17). */
async function releaseRejecting(tx: Queryable, family: PasswordFamily): Promise<void> {
  const rejecting = await tx
    .select({ bmcMac: rotationRecords.bmcMac })
    .from(rotationRecords)
    .where(and(eq(rotationRecords.family, family), eq(rotationRecords.lastErrorCode, "rejected")));
  await editRotations(
    tx,
    family,
    rejecting.map(({ bmcMac }) => bmcMac),
    (record) => (record.lastErrorCode === "rejected" ? { ...record, quarantinedUntil: null } : record),
  );
}

/** `answer` makes the method's response, which is committed with the target, so that a repeat publishes nothing. */
export async function publishVersion<Response>(
  context: ApiContext,
  wanted: Publication,
  answer: (result: RotatePasswordResponse) => Response,
): Promise<Response> {
  const { db, vault, settings, log } = context;
  const { family, password, requester, expectedVersion } = wanted;
  checkPassword(wanted);
  const reason = wanted.reason?.trim() ? checkedReason(wanted.reason) : null;
  if (family === "nvos") {
    requireNvosRotation(context);
    await requireNvosLogins(context).catch(asInternal);
  }
  const version = ((await readRotationTargets(db))[family]?.version ?? -1) + 1;
  if (expectedVersion !== undefined && expectedVersion < version) throw overtaken(version - 1);
  if (expectedVersion !== undefined && expectedVersion > version)
    throw failedPrecondition("changed", `the next version is ${version}, and not ${expectedVersion}`);

  await requireUnused(vault, wanted, version).catch(asInternal);

  const perSwitch = wanted.perSwitch ?? (password === undefined && settings.signalbox.rotation.per_switch);
  const groups = await countStandings(context, family);
  const retained = total(groups, "keepingLogin");
  const enabled = isEnabled(settings, family);
  const adopted = !perSwitch && (await storeSecret(vault, wanted, version).catch(asInternal));
  const result = { family, version, perSwitch, adopted, switches: total(groups) - retained, retained, enabled };
  if (wanted.dryRun) return answer(result);

  const response = await inTransaction(db, async (tx) => {
    const request = { reason, initiator: [requester], own: true };
    const startedAt = await raiseTarget(tx, { family, targetVersion: version, perSwitch, request });
    await releaseRejecting(tx, family);
    await queueLagging(tx, enabled ? [family] : []);
    return recordAnswer(tx, answer({ ...result, startedAt }));
  });
  log.info({ audit: true, family, version, perSwitch, adopted, requester }, "published a password");
  await grantTurns(db, settings.signalbox.rotation).catch((err: unknown) =>
    log.warn({ err }, "could not wake the first switches of a rotation, which the switch controller now does"),
  );
  return response;
}
