// The inventory's entry for a new tray.
import type { Metadata } from "@signalbox/model";
import type { ExpectedSwitchRecord, Queryable } from "@signalbox/store";
import type { SwitchDeclaration } from "../inventory/declarations.ts";
import { type WithOrigin, withOrigin } from "../inventory/entries.ts";
import { describeExpected } from "../inventory/uniqueness.ts";
import { alreadyExists, invalid, quoted } from "../refusals.ts";
import { findExpectedSwitches } from "../storage/inventory.ts";
import { findSwitches, matchSwitchNames } from "../storage/switches.ts";

export type Entry = WithOrigin<SwitchDeclaration>;
type Place = Metadata & Pick<ExpectedSwitchRecord, "rackId" | "bmcIp" | "nvosIp">;

/** What belongs to the place in the rack, and not to the tray, carries over where the entry is silent. */
export function inheriting(entry: Entry, place: Place): Entry {
  if (entry.rackId && entry.rackId !== place.rackId) {
    const reason = `is ${quoted(entry.rackId)}, but the tray that it replaces is in ${quoted(place.rackId ?? "")}`;
    throw withOrigin(entry, invalid("rack_id", reason));
  }
  const bmcIp = entry.bmcIp ?? place.bmcIp;
  const nvosIp = entry.nvosIp ?? place.nvosIp;
  if (nvosIp && (entry.nvosMacs.length !== 1 || nvosIp === bmcIp)) {
    const reason = `the old tray's ${nvosIp} needs exactly one NVOS port, and cannot be the BMC's address too`;
    throw withOrigin(entry, invalid("nvos_ip_address", reason));
  }
  return {
    ...entry,
    rackId: place.rackId,
    bmcIp,
    nvosIp,
    name: entry.name || place.name,
    description: entry.description || place.description,
    labels: { ...place.labels, ...entry.labels },
    adoption: null,
  };
}

/** The inventory only warns of a serial number or a name that is taken. `except` are BMC MACs that may have them. */
export async function requireNewTray(db: Queryable, entry: Entry, except: string[]): Promise<void> {
  const fields = { switch_serial_number: entry.serialNumber, name: entry.name };
  for (const [field, text] of Object.entries(fields).filter(([, given]) => given !== "")) {
    const [ids = []] = await matchSwitchNames(db, [text]);
    const bmcMacs = (await findSwitches(db, { ids })).flatMap(({ bmcMac }) => bmcMac ?? []);
    const owners = [
      ...(await findExpectedSwitches(db, { named: { text } })),
      ...(await findExpectedSwitches(db, { bmcMacs })),
    ];
    const owner = owners.find(({ bmcMac }) => !except.includes(bmcMac));
    if (owner)
      throw withOrigin(entry, alreadyExists(`${field}: ${quoted(text)} already belongs to ${describeExpected(owner)}`));
  }
}
