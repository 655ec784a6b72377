// The page's copy of the site. An update rebuilds only the racks that it touches, so the other tiles are not redrawn.
import type { LiveUpdate, RackRow, Status, SwitchRow, Trouble } from "../../src/contract.ts";
import { topState } from "../kit/text.ts";

export interface Tile {
  /** Empty for switches that are in no rack. */
  id: string;
  /** Absent until one of its switches has appeared. */
  rack?: RackRow;
  /** In order of slot. */
  switches: SwitchRow[];
}

export interface Site {
  switches: ReadonlyMap<string, SwitchRow>;
  /** In natural order of id. */
  tiles: ReadonlyMap<string, Tile>;
}

export const EMPTY_SITE: Site = { switches: new Map(), tiles: new Map() };

/** Its rack's top-level state, in one word. */
export const rackWord = ({ rack }: Tile): string => (rack?.paused ? "Paused" : topState(rack?.state ?? "Expected"));

const natural = new Intl.Collator("en", { numeric: true }).compare;

export function applyChanges(before: Site, changes: NonNullable<LiveUpdate["changes"]>): Site {
  const old = changes.whole ? EMPTY_SITE : before;
  const switches = new Map(old.switches);
  const members = new Map<string, Map<string, SwitchRow>>();
  const membersOf = (id: string): Map<string, SwitchRow> => {
    if (!members.has(id)) members.set(id, new Map(old.tiles.get(id)?.switches.map((one) => [one.id, one])));
    return members.get(id) as Map<string, SwitchRow>;
  };
  for (const id of [...changes.switches.removed, ...changes.switches.rows.map((row) => row.id)]) {
    const known = switches.get(id);
    if (known) membersOf(known.rack).delete(id);
    switches.delete(id);
  }
  for (const row of changes.switches.rows) {
    switches.set(row.id, row);
    membersOf(row.rack).set(row.id, row);
  }

  const racks = new Map<string, RackRow | undefined>(changes.racks.removed.map((id) => [id, undefined]));
  for (const row of changes.racks.rows) racks.set(row.id, row);
  const tiles = new Map(old.tiles);
  let hasNew = false;
  for (const id of new Set([...members.keys(), ...racks.keys()])) {
    const rack = racks.has(id) ? racks.get(id) : old.tiles.get(id)?.rack;
    const all = [...membersOf(id).values()];
    // A slot is known only late in bring-up. Until all are, names keep each switch in one place.
    const hasSlots = all.every(({ slot }) => slot !== undefined);
    all.sort((a, b) => (hasSlots && (a.slot ?? 0) - (b.slot ?? 0)) || natural(a.name, b.name));
    hasNew ||= !tiles.has(id);
    if (rack || all.length > 0) tiles.set(id, { id, rack, switches: all });
    else tiles.delete(id);
  }
  return { switches, tiles: hasNew ? new Map([...tiles].sort(([a], [b]) => natural(a, b))) : tiles };
}

export function countByStatus({ switches }: Site): Map<Status, number> {
  const counts = new Map<Status, number>();
  for (const { status } of switches.values()) counts.set(status, (counts.get(status) ?? 0) + 1);
  return counts;
}

export interface TroubleGroup extends Trouble {
  kind: "switch" | "rack";
  members: (SwitchRow | RackRow)[];
}

/** Leaks first, and then the largest. Each has the summary of its first member, and the time of its oldest. */
export function groupTroubles({ tiles }: Site): TroubleGroup[] {
  const groups = new Map<string, TroubleGroup>();
  function add(kind: TroubleGroup["kind"], member: SwitchRow | RackRow | undefined): void {
    if (!member?.trouble) return;
    const { trouble } = member;
    const key = `${kind} ${trouble.key}`;
    const group = groups.get(key) ?? { ...trouble, kind, members: [] };
    groups.set(key, group);
    group.members.push(member);
    if (trouble.since && (!group.since || trouble.since < group.since)) group.since = trouble.since;
  }
  for (const { rack, switches } of tiles.values()) {
    add("rack", rack);
    for (const one of switches) add("switch", one);
  }
  return [...groups.values()].sort(
    (a, b) => Number(!a.isLeak) - Number(!b.isLeak) || b.members.length - a.members.length || natural(a.title, b.title),
  );
}

const texts = new WeakMap<SwitchRow | RackRow, string>();

function searchText(row: SwitchRow | RackRow): string {
  let text = texts.get(row);
  if (text === undefined) {
    const own = "macs" in row ? [row.rack, row.serial, ...row.macs, ...row.ips] : [row.id];
    const bareMacs = "macs" in row ? row.macs.map((mac) => mac.replaceAll(":", "")) : [];
    text = [row.name, ...own, ...bareMacs, ...row.labels].join("\n").toLowerCase();
    texts.set(row, text);
  }
  return text;
}

const MAC = /^([\da-f]{2}[:-]){2,5}[\da-f]{2}$|^([\da-f]{4}\.){1,2}[\da-f]{4}$/;

/** Every word must occur. An id matches only from its start, since any short word occurs in some id. */
export function matcher(query: string): (row: SwitchRow | RackRow) => boolean {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const spellings = words.map((word) => (MAC.test(word) ? [word, word.replace(/[:.-]/g, "")] : [word]));
  return (row) =>
    spellings.every((all) => all.some((word) => searchText(row).includes(word) || row.id.startsWith(word)));
}
