// What an import says of adoptions, and of trays that look as if they should be adopted.
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, rpcFailure } from "@signalbox/client";
import { AdoptionOutcome, type AdoptionStatus, type GetAdoptionsResponse, type Survey } from "@signalbox/proto/api";
import { CliError, EXIT_FAILED, EXIT_UNFINISHED } from "../kit/errors.ts";
import { note } from "../kit/output.ts";
import { count } from "../kit/text.ts";

const PER_CALL = 1000;
const FIRST_POLL_MS = 100;
const MAX_POLL_MS = 2_000;
const PROGRESS_MS = 5_000;
const STANDSTILL_MS = 60_000;
const MAX_GROUPS = 20;
const MAX_NAMES = 5;

export type Adoptions = GetAdoptionsResponse;

const isPending = ({ outcome }: AdoptionStatus): boolean => outcome === AdoptionOutcome.PENDING;
const isRefused = ({ outcome }: AdoptionStatus): boolean => outcome === AdoptionOutcome.NOT_ADOPTED;
const isOverdue = ({ code }: AdoptionStatus): boolean => code === "overdue";

function asPending(status: AdoptionStatus): AdoptionStatus {
  return { ...status, outcome: AdoptionOutcome.PENDING, code: undefined, reason: "", advice: "" };
}

/** An API that knows nothing of adoption would ignore the flag, and bring the switches up. */
export async function requireAdoption(client: Client): Promise<void> {
  try {
    await client.inventory.getAdoptions({ bmcMacs: [], rackIds: [] });
  } catch (error) {
    if (rpcFailure(error)?.code !== "UNIMPLEMENTED") throw error;
    throw new CliError("the site's Signalbox is older than this command, and cannot adopt; nothing was imported");
  }
}

export async function readAdoptions(client: Client, of: keyof Adoptions, keys: string[]): Promise<AdoptionStatus[]> {
  const found: AdoptionStatus[] = [];
  for (let from = 0; from < keys.length; from += PER_CALL) {
    const part = keys.slice(from, from + PER_CALL);
    const request = of === "switches" ? { bmcMacs: part, rackIds: [] } : { bmcMacs: [], rackIds: part };
    found.push(...(await client.inventory.getAdoptions(request))[of]);
  }
  return found;
}

/** Only a call's worth of those that are open is asked about at a time, so that a large site is not kept busy. */
async function settle(client: Client, of: keyof Adoptions, keys: string[], until: number): Promise<AdoptionStatus[]> {
  const settled = new Set<string>();
  let movedAt = performance.now();
  let notedAt = movedAt;

  /** In a long queue a switch becomes overdue through no fault of its own, so it is awaited while the queue moves. */
  function stillOpen(statuses: AdoptionStatus[]): string[] {
    const before = settled.size;
    for (const one of statuses) if (!isPending(one) && !isOverdue(one)) settled.add(one.key);
    if (settled.size > before) movedAt = performance.now();
    const isMoving = performance.now() - movedAt < STANDSTILL_MS;
    return statuses.filter((one) => isPending(one) || (isMoving && isOverdue(one))).map(({ key }) => key);
  }

  for (let open = keys; ; ) {
    for (let pauseMs = FIRST_POLL_MS; open.length > 0 && performance.now() < until; ) {
      const left = stillOpen(await readAdoptions(client, of, open.slice(0, PER_CALL)));
      open = [...open.slice(PER_CALL), ...left];
      if (performance.now() - notedAt > PROGRESS_MS) {
        note(`[${keys.length - open.length}/${keys.length}] waiting for ${of}`);
        notedAt = performance.now();
      }
      if (left.length === 0) continue;
      await sleep(Math.min(pauseMs, until - performance.now()));
      pauseMs = Math.min(2 * pauseMs, MAX_POLL_MS);
    }
    // What one switch shows can change the answer for another, as when two have swapped addresses.
    const all = await readAdoptions(client, of, keys);
    open = stillOpen(all);
    if (open.length > 0 && performance.now() < until) continue;
    const awaited = new Set(open);
    return all.map((one) => (awaited.has(one.key) ? asPending(one) : one));
  }
}

/** Waits for the switches, and then for their racks and the named ones. Sets the exit status. */
export async function awaitAdoptions(
  client: Client,
  { bmcMacs, rackIds }: { bmcMacs: string[]; rackIds: string[] },
  timeoutMs: number = Number.POSITIVE_INFINITY,
): Promise<Adoptions> {
  const until = performance.now() + timeoutMs;
  const switches = await settle(client, "switches", bmcMacs, until);
  const ids = new Set([...rackIds, ...switches.flatMap(({ rackId }) => rackId || [])]);
  // A rack is short only for now while one of its switches is on its way.
  const awaited = new Set(switches.filter(isPending).map(({ rackId }) => rackId));
  const racks = (await settle(client, "racks", [...ids], until)).map((rack) =>
    awaited.has(rack.key) ? asPending(rack) : rack,
  );
  const all = [...switches, ...racks];
  if (all.some(isPending)) note("Stopped waiting. The adoption goes on.");
  if (all.some(isRefused)) process.exitCode = EXIT_FAILED;
  else if (all.some(isPending)) process.exitCode = EXIT_UNFINISHED;
  return { switches, racks };
}

/** Those of which the same is said are named together. */
function grouped(title: string, said: { name: string; text: string }[]): string[] {
  const groups = [...Map.groupBy(said, ({ text }) => text)].map(([text, same]) => {
    const more = same.length > MAX_NAMES ? ` and ${same.length - MAX_NAMES} more` : "";
    const names = same.slice(0, MAX_NAMES).map(({ name }) => name);
    return `  ${names.join(", ")}${more}: ${text}`;
  });
  const more = groups.length > MAX_GROUPS ? [`  and ${groups.length - MAX_GROUPS} more; --json lists all`] : [];
  return groups.length > 0 ? [title, ...groups.slice(0, MAX_GROUPS), ...more] : [];
}

export function refusalLines(statuses: AdoptionStatus[]): string[] {
  const said = statuses
    .filter(isRefused)
    .map(({ name, reason, advice }) => ({ name, text: `${reason}. ${advice}`.trim() }));
  return grouped("Not adopted:", said);
}

function tally(noun: string, statuses: AdoptionStatus[]): string[] {
  const counted = (outcome: AdoptionOutcome): number => statuses.filter((one) => one.outcome === outcome).length;
  const ifAny = (outcome: AdoptionOutcome, words: string): string[] =>
    counted(outcome) > 0 ? [`${counted(outcome)} ${words}`] : [];
  const withFindings = statuses.filter(({ findings }) => findings.length > 0).length;
  const parts = [
    `${counted(AdoptionOutcome.ADOPTED)} adopted${withFindings > 0 ? ` (${withFindings} with findings)` : ""}`,
    ...ifAny(AdoptionOutcome.MANAGED, "managed here already"),
    ...ifAny(AdoptionOutcome.NOT_ADOPTED, "not adopted"),
    ...ifAny(AdoptionOutcome.PENDING, "still on the way"),
  ];
  return statuses.length > 0 ? [`${count(statuses.length, noun)}: ${parts.join(", ")}`] : [];
}

export function adoptionLines({ racks, switches }: Adoptions): string[] {
  const all = [...racks, ...switches];
  const found = all.flatMap(({ name, findings }) => findings.map((text) => ({ name, text })));
  return [...grouped("Findings:", found), ...refusalLines(all), ...tally("rack", racks), ...tally("switch", switches)];
}

export function surveyWarnings({ inService, answered, silent, withoutAddress, notLookedAt }: Survey): string[] {
  const said = inService.map(({ name, description: text }) => ({ name, text }));
  const title = `warning: ${count(inService.length, "tray")} of the ${answered} that answered ${inService.length === 1 ? "looks" : "look"} to be in service:`;
  const advice =
    "This import would remove their mTLS and configure their racks' fabrics anew. --adopt leaves them untouched.";
  const unknown = Object.entries({
    "gave no answer": silent,
    "had no NVOS address": withoutAddress,
    "could not be looked at in time": notLookedAt,
  }).flatMap(([words, number]) => (number > 0 ? `${number} ${words}` : []));
  return [
    ...(said.length > 0 ? [...grouped(title, said), advice] : []),
    ...(unknown.length > 0
      ? [`warning: of some trays it is not known whether they are in service: ${unknown.join(", ")}`]
      : []),
  ];
}
