// From the names and filters of a request to switches.
import { PHASES, parseMac, SWITCH_STATE_TAGS } from "@signalbox/model";
import type { SwitchFilter } from "@signalbox/proto/api";
import type { Queryable } from "@signalbox/store";
import { readText } from "../fields.ts";
import { invalid, notFound, quoted } from "../refusals.ts";
import { type ExpectedSwitchView, findExpectedSwitches } from "../storage/inventory.ts";
import {
  findSwitches,
  findSwitchIds,
  type LabelTerm,
  matchSwitchNames,
  type SwitchCriteria,
  type SwitchView,
} from "../storage/switches.ts";

const MAX_TERMS = 64;
const MAX_SELECTOR_BYTES = 64 * 1024;
const MAX_NAME_BYTES = 1024;

/** For a list with a lower limit than the one that all have, which is in intake/limits.ts. */
export function checkLength(field: string, list: readonly unknown[], limit: number): void {
  if (list.length > limit) throw invalid(field, `has ${list.length} entries, and at most ${limit} are allowed`);
}

function only(field: string, name: string, matches: string[]): string {
  const [id] = matches;
  if (matches.length > 1)
    throw invalid(field, `${quoted(name)} fits several switches, among them ${matches.join(", ")}`);
  if (!id) throw notFound(`no switch has the id, name, serial number or MAC ${quoted(name)}`);
  return id;
}

function readName(field: string, name: string): string {
  if (name.trim() === "") throw invalid(field, "is required");
  return readText(field, name, MAX_NAME_BYTES);
}

async function matchesOf(db: Queryable, name: string): Promise<string[]> {
  return (await matchSwitchNames(db, [readName("switch", name)]))[0] ?? [];
}

export async function switchIdOf(db: Queryable, name: string): Promise<string> {
  return only("switch", name, await matchesOf(db, name));
}

export async function viewOf(db: Queryable, id: string): Promise<SwitchView> {
  const [view] = await findSwitches(db, { ids: [id] });
  if (!view) throw notFound(`the switch ${id} has been removed`);
  return view;
}

/** For the requests that also take an expected switch that has not appeared. */
export async function switchOrExpected(db: Queryable, name: string): Promise<SwitchView | ExpectedSwitchView> {
  const matches = await matchesOf(db, name);
  if (matches.length > 0) return viewOf(db, only("switch", name, matches));
  const expected = await findExpectedSwitches(db, { named: { text: name.trim(), mac: parseMac(name) } }, 2);
  const macs = expected.map(({ bmcMac }) => bmcMac);
  only("switch", name, macs);
  const found = expected[0] as ExpectedSwitchView;
  return found.switchId ? viewOf(db, found.switchId) : found;
}

/** The targets of a switch's operations: its id, and its BMC MAC for those from before it was discovered. */
export function operationTargets(found: SwitchView | ExpectedSwitchView): string[] {
  return "exploration" in found ? [found.bmcMac] : [found.id, found.bmcMac ?? found.id];
}

export function parseLabelSelector(selector: string): LabelTerm[] {
  const field = "filter.label_selector";
  if (selector.trim() === "") return [];
  const terms = readText(field, selector, MAX_SELECTOR_BYTES).split(",");
  checkLength(field, terms, MAX_TERMS);
  return terms.map((term) => {
    const [, not, key, operator, value] = /^(!?)([^!=]+)(?:(!=|==?)(.*))?$/s.exec(term.trim()) ?? [];
    // Kubernetes's `key in (a,b)` would otherwise pass for two keys, and quietly match nothing.
    if (!key?.trim() || (not && operator) || /\s(not)?in ?\(/.test(key))
      throw invalid(field, `${quoted(term)} is not key=value, key!=value, key or !key`);
    return { key: key.trim(), value: value?.trim(), negated: not === "!" || operator === "!=" };
  });
}

/** The given words in their proper spelling; undefined for none. */
export function chosen(field: string, given: string[], choices: readonly string[]): string[] | undefined {
  if (given.length === 0) return undefined;
  checkLength(field, given, MAX_TERMS);
  return given.map((word) => {
    const choice = choices.find((candidate) => candidate.toLowerCase() === word.trim().toLowerCase());
    if (!choice) throw invalid(field, `${quoted(word)} is not one of ${choices.join(", ")}`);
    return choice;
  });
}

export async function switchIdsOf(db: Queryable, field: string, names: string[]): Promise<string[]> {
  const matches = await matchSwitchNames(
    db,
    names.map((name, index) => readName(`${field}[${index}]`, name)),
  );
  return names.map((name, index) => only(field, name, matches[index] ?? []));
}

export async function criteriaOf(db: Queryable, filter: SwitchFilter | undefined): Promise<SwitchCriteria> {
  if (!filter) return {};
  const names = filter.switches;
  const criteria: SwitchCriteria = {
    rackId: readText("filter.rack_id", filter.rackId, MAX_NAME_BYTES) || undefined,
    labels: parseLabelSelector(filter.labelSelector),
    states: chosen("filter.states", filter.states, SWITCH_STATE_TAGS),
    phases: chosen("filter.phases", filter.phases, PHASES),
    paused: filter.paused,
    needsAttention: filter.needsAttention,
  };
  return names.length === 0 ? criteria : { ...criteria, ids: await switchIdsOf(db, "filter.switches", names) };
}

/**
 * The filter's switches, and the expected ones that it fits and that have not appeared, by id or BMC MAC and with their
 * names. A tray can leak before it has been discovered (X36).
 */
export async function traysOf(
  db: Queryable,
  filter: SwitchFilter,
): Promise<{ ids: string[]; missing: Map<string, string> }> {
  const names = filter.switches.map((name, index) => readName(`filter.switches[${index}]`, name));
  const matches = await matchSwitchNames(db, names);
  const known = names.filter((_, index) => matches[index]?.length);
  const bmcMacs: string[] = [];
  for (const name of names.filter((_, index) => !matches[index]?.length))
    bmcMacs.push((await switchOrExpected(db, name)).bmcMac as string);

  const criteria = await criteriaOf(db, { ...filter, switches: known });
  const ids = names.length > 0 && known.length === 0 ? [] : await findSwitchIds(db, criteria);
  const { rackId, labels, states, phases, paused, needsAttention } = criteria;
  const wanted = { onlyMissing: true, rackId, labels, bmcMacs: names.length > 0 ? bmcMacs : undefined };
  const missing = states || phases || paused || needsAttention ? [] : await findExpectedSwitches(db, wanted);
  return { ids, missing: new Map(missing.map(({ bmcMac, name }) => [bmcMac, name])) };
}
