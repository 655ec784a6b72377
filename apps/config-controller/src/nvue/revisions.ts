// NVUE's way of changing a switch: stage a revision, apply it, wait for it, and save.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type NvueClient, SwitchFault, type Tree } from "@signalbox/nvue";
import { newRevisionId, type RevisionStatus, revisionStatus } from "./revision-status.ts";

/** Subtrees by their path. */
export type Trees = Record<string, Tree>;

/** Merged into the subtree at the path. A null removes its key. */
export interface Edit {
  path: string;
  body: Tree;
}

export interface Write {
  /** The subtrees that are read back. */
  paths: string[];
  /** The keys of those subtrees that are managed. Only they must be seen to be saved. */
  keys: string[];
  edits: Edit[];
}

export const WRITE_LIMITS = { applyMs: 60_000, saveMs: 30_000 };
const POLL = { firstMs: 50, maxMs: 1000 };
/** Answers warnings, and nothing else: `ignore_fail` would hide failures. */
const PROMPTS = { "auto-prompt": { ays: "ays_yes" } };

const revisionPath = (id: string): string => `/revision/${encodeURIComponent(id)}`;

/** Defaults are filled in, or a setting that equals its default would never be seen to hold. */
export async function readTrees(client: NvueClient, paths: string[], revision: "applied" | "startup"): Promise<Trees> {
  const trees: Trees = {};
  for (const path of paths) trees[path] = await client.send("GET", `${path}?rev=${revision}`);
  return trees;
}

/** The last reading, or the last fault. NVUE drops connections and fails logins while it reloads. */
async function poll<Reading>(
  deadline: number,
  read: () => Promise<Reading>,
  isFinal: (reading: Reading) => boolean,
): Promise<Reading | SwitchFault> {
  for (let pauseMs = POLL.firstMs; ; pauseMs = Math.min(2 * pauseMs, POLL.maxMs)) {
    const reading = await read().catch((error: unknown) => {
      if (error instanceof SwitchFault) return error;
      throw error;
    });
    const isOver = reading instanceof SwitchFault ? reading.reason !== "Unreachable" : isFinal(reading);
    if (isOver || performance.now() + pauseMs > deadline) return reading;
    await sleep(pauseMs);
  }
}

async function awaitRevision(client: NvueClient, id: string, deadline: number): Promise<RevisionStatus> {
  const read = async (): Promise<RevisionStatus> => revisionStatus(await client.send("GET", revisionPath(id)), id);
  const last = await poll(deadline, read, ({ outcome }) => outcome !== "working");
  if (!(last instanceof SwitchFault) && last.outcome !== "working") return last;
  const why = last instanceof SwitchFault ? last.message : `it is still in the state ${last.state}`;
  throw new SwitchFault("OutcomeUnknown", client.clean(`the revision ${id} was not seen to end: ${why}`));
}

async function apply(client: NvueClient, id: string, limitMs: number): Promise<string[]> {
  const deadline = performance.now() + limitMs;
  // The request may have arrived though its answer did not, and the revision's state tells.
  const lost = await client.send("PATCH", revisionPath(id), { state: "apply", ...PROMPTS }).then(
    () => undefined,
    (error: unknown) => {
      if (error instanceof SwitchFault && error.reason === "Unreachable") return error;
      throw error;
    },
  );
  if (lost) {
    const body = await client.send("GET", revisionPath(id)).catch(() => undefined);
    const status = body && revisionStatus(body, id);
    if (status?.state === "pending" && status.outcome === "working") throw lost;
  }
  const { outcome, state, issues, rollback } = await awaitRevision(client, id, deadline);
  if (outcome === "applied") return issues.map(client.clean);
  if (rollback) await awaitRevision(client, rollback, deadline);
  const message = client.clean(
    `the switch ended the revision as ${state}${issues.length ? `: ${issues.join("; ")}` : ""}`,
  );
  throw new SwitchFault(outcome === "rejected" ? "Rejected" : "ApplyFailed", message);
}

async function newRevision(client: NvueClient): Promise<string> {
  const id = newRevisionId(await client.create("/revision"));
  if (id === undefined) throw new SwitchFault("ApplyFailed", "the switch gave no id for a new revision");
  return id;
}

/** Some builds of NVOS refuse to save `applied`, and save only a revision that is named by its own id. */
async function save(client: NvueClient, appliedId: string | undefined): Promise<void> {
  const body = { state: "save", ...PROMPTS };
  await client.send("PATCH", revisionPath("applied"), body).catch(async (error: unknown) => {
    if (error instanceof SwitchFault && error.reason === "LoginRefused") throw error;
    await client.send("PATCH", revisionPath(appliedId ?? (await newRevision(client))), body);
  });
}

/** NVUE may show an empty collection, or leave it out. */
export function agreeOn(keys: string[], one: Trees, other: Trees): boolean {
  return Object.keys(one).every((path) =>
    keys.every((key) => isDeepStrictEqual(one[path]?.[key] ?? {}, other[path]?.[key] ?? {})),
  );
}

/** With no edits it only saves, which repairs an earlier save that failed. */
export async function applyAndSave(
  client: NvueClient,
  { paths, keys, edits }: Write,
  limits: typeof WRITE_LIMITS = WRITE_LIMITS,
): Promise<{ applied: Trees; warnings: string[] }> {
  const id = edits.length > 0 ? await newRevision(client) : undefined;
  for (const { path, body } of edits) await client.send("PATCH", `${path}?rev=${encodeURIComponent(id ?? "")}`, body);
  const warnings = id === undefined ? [] : await apply(client, id, limits.applyMs);

  await save(client, id);
  const applied = await readTrees(client, paths, "applied");
  const isSaved = (startup: Trees): boolean => agreeOn(keys, applied, startup);
  const last = await poll(performance.now() + limits.saveMs, () => readTrees(client, paths, "startup"), isSaved);
  if (last instanceof SwitchFault) throw last;
  if (!isSaved(last))
    throw new SwitchFault("ApplyFailed", "the configuration is applied, but was not seen to be saved");
  return { applied, warnings };
}
