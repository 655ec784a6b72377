// `import --from-nico`. Each rack is one call, so it moves whole, and no request comes near the API's limit of size.
import { type Client, rpcFailure } from "@signalbox/client";
import { readInventory } from "@signalbox/inventory";
import {
  type Choice,
  historyEntry,
  type Logins,
  type NicoDatabase,
  openNico,
  planImport,
  type Skip,
  type Unit,
} from "@signalbox/nico";
import {
  ChangeKind,
  type ImportInventoryRequest,
  type NicoImportResult,
  type RotationTarget,
} from "@signalbox/proto/api";
import { CliError, EXIT_FAILED } from "../kit/errors.ts";
import { note, print } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { count } from "../kit/text.ts";
import { adoptionLines, awaitAdoptions } from "./adoption.ts";
import { IMPORT_DEADLINE_MS, type ImportOptions, readFile } from "./import.ts";
import { printJsonReport, printReport, type Report, stateOf } from "./nico-report.ts";

/** Their histories are read in one query, and held at once. */
const UNITS_AT_ONCE = 50;
/** These are about what was sent. Any other failure would meet the next rack too. */
const REFUSALS = ["INVALID_ARGUMENT", "ALREADY_EXISTS", "FAILED_PRECONDITION"];
/** Nothing is left in NICo that would still have to move. */
const NEVER_MOVE: Skip["code"][] = ["deleted", "notDiscovered", "removedSince"];

export interface NicoOptions extends ImportOptions {
  fromNico?: boolean;
  rack?: string[];
  all?: boolean;
  again?: boolean;
  nicoUrlFile?: string;
  logins?: string;
}

async function readLogins(path: string): Promise<Map<string, Logins>> {
  const { switches } = await readInventory([path], readFile);
  return new Map(
    switches.flatMap(({ switch: entry }) => {
      if (!entry) return [];
      const { bmcMacAddress, bmcUsername, bmcPassword, nvosUsername, nvosPassword } = entry;
      return [[bmcMacAddress, { bmcUsername, bmcPassword, nvosUsername, nvosPassword }]];
    }),
  );
}

interface Answer extends NicoImportResult {
  /** BMC MACs. */
  added: Set<string>;
  hasChanges: boolean;
}

type Send = (unit: Pick<Unit, "rack" | "switches">, dryRun: boolean, targets?: RotationTarget[]) => Promise<Answer>;

function sender(api: Client, again: boolean): Send {
  return async ({ rack, switches }, dryRun, rotationTargets = []) => {
    const request: ImportInventoryRequest = {
      racks: rack ? [rack] : [],
      switches,
      dryRun,
      adopt: true,
      nico: { rotationTargets, again },
    };
    const response = await api.inventory.importInventory(request, { deadline: Date.now() + IMPORT_DEADLINE_MS });
    // An older API would take this for a plain import, and bring the switches up. So a dry run always goes first.
    if (!response.nico)
      throw new CliError("the site's Signalbox is older than this command, and cannot import from NICo");
    return {
      ...response.nico,
      added: new Set(response.switches.flatMap(({ key, kind }) => (kind === ChangeKind.ADDED ? key : []))),
      hasChanges: response.switches.some(({ kind }) => kind !== ChangeKind.UNCHANGED),
    };
  };
}

const rackIdOf = ({ rack }: Unit): string => rack?.rack?.rackId?.id ?? "";

/** Gives copies, so that the histories are let go of once they are sent. */
async function withHistories(nico: NicoDatabase, units: Unit[]): Promise<Unit[]> {
  const ofRacks = await nico.histories(
    "rack",
    units.flatMap((unit) => rackIdOf(unit) || []),
  );
  const ofSwitches = await nico.histories(
    "switch",
    units.flatMap(({ switches }) => switches.flatMap((one) => one.nico?.switchId ?? [])),
  );
  return units.map((unit) => ({
    ...unit,
    rack: unit.rack?.nico && {
      ...unit.rack,
      nico: { ...unit.rack.nico, history: (ofRacks.get(rackIdOf(unit)) ?? []).map(historyEntry) },
    },
    switches: unit.switches.map((one) => ({
      ...one,
      nico: one.nico && { ...one.nico, history: (ofSwitches.get(one.nico.switchId) ?? []).map(historyEntry) },
    })),
  }));
}

function record(report: Report, unit: Unit, answer: Answer): void {
  const rackId = rackIdOf(unit);
  for (const [index, { switch: entry, nico }] of unit.switches.entries()) {
    const [name = "", bmcMac = ""] = [unit.names[index], entry?.bmcMacAddress];
    if (answer.removedSince.includes(bmcMac)) {
      const reason = "it was taken over before, and has been removed from Signalbox since; --again takes it once more";
      report.skips.push({ kind: "switch", name, rackId, code: "removedSince", reason });
    } else if (nico) report.moved.push({ name, rackId, bmcMac, nico, isAdded: answer.added.has(bmcMac) });
  }
  report.warnings.push(...(answer.added.size > 0 ? unit.warnings : []), ...answer.warnings);
}

/** Undefined if the API refused the unit, which is then among the skips. */
async function tryUnit(send: Send, report: Report, unit: Unit, dryRun: boolean): Promise<Answer | undefined> {
  try {
    return await send(unit, dryRun);
  } catch (error) {
    const failure = rpcFailure(error);
    if (!failure || !REFUSALS.includes(failure.code)) throw error;
    const rackId = rackIdOf(unit);
    const name = rackId || (unit.names[0] ?? "");
    report.skips.push({ kind: rackId ? "rack" : "switch", name, rackId, code: "refused", reason: failure.message });
    return undefined;
  }
}

async function moveUnits(nico: NicoDatabase, send: Send, units: Unit[], report: Report): Promise<void> {
  for (let start = 0; start < units.length; start += UNITS_AT_ONCE) {
    const wanted: Unit[] = [];
    for (const unit of units.slice(start, start + UNITS_AT_ONCE)) {
      const answer = await tryUnit(send, report, unit, true);
      if (answer && !report.dryRun && answer.hasChanges) wanted.push(unit);
      else if (answer) record(report, unit, answer);
    }
    for (const unit of await withHistories(nico, wanted)) {
      const answer = await tryUnit(send, report, unit, false);
      if (answer) record(report, unit, answer);
    }
  }
}

async function takeOver(url: string, send: Send, choice: Choice, dryRun: boolean): Promise<Report> {
  await using nico = await openNico(url);
  const { units, ...found } = planImport(nico.site, choice);
  const report: Report = { dryRun, moved: [], ...found };
  if (units.length > 0) {
    const { raisedTargets, warnings } = await send({ switches: [] }, true, report.targets);
    if (!dryRun && raisedTargets.length > 0) await send({ switches: [] }, false, report.targets);
    report.warnings.push(...warnings);
  }
  try {
    await moveUnits(nico, send, units, report);
  } catch (error) {
    const added = report.moved.filter(({ isAdded }) => isAdded).length;
    if (!dryRun && added > 0)
      note(`Stopped after adding ${count(added, "switch")}. The same command goes on from there.`);
    throw error;
  }
  return report;
}

export async function importFromNico(session: Session<NicoOptions>, url: string): Promise<void> {
  const {
    dryRun = false,
    again = false,
    rack: rackIds,
    all,
    json,
    wait,
    timeout,
    logins: loginsPath,
  } = session.options;
  if (!rackIds && !all && !dryRun)
    throw new CliError(
      "name the racks to take over with --rack, or take every switch with --all; --dry-run shows what NICo has",
    );
  const logins = loginsPath === undefined ? undefined : await readLogins(loginsPath);
  const api = await session.api();
  const report = await takeOver(url, sender(api, again), { rackIds, logins }, dryRun);
  if (!json) printReport(report);
  // The others are taken as they are, and have nothing to wait for.
  const bmcMacs = report.moved.flatMap((one) => (stateOf(one) === "Ready" ? one.bmcMac : []));
  const adoptions = wait ? await awaitAdoptions(api, { bmcMacs, rackIds: [] }, timeout) : undefined;
  if (json) printJsonReport(report, adoptions);
  else if (adoptions) print(["", ...adoptionLines(adoptions)]);
  if (report.skips.some(({ code }) => !NEVER_MOVE.includes(code))) process.exitCode = EXIT_FAILED;
}
