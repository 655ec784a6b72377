// What an import takes, though it is probably a mistake. Pure.
import { isFiller } from "@signalbox/model";
import type { InventoryWarning } from "@signalbox/proto/api";
import { quoted } from "../refusals.ts";
import type { InventoryNames } from "../storage/inventory.ts";
import type { RackDeclaration, SwitchDeclaration } from "./declarations.ts";
import type { WithOrigin } from "./entries.ts";

type Named = InventoryNames["switches"][number];

interface Records {
  switches: WithOrigin<SwitchDeclaration>[];
  racks: WithOrigin<RackDeclaration>[];
}

const NO_SITE: InventoryNames = { switches: [], rackIds: [], labelKeys: [] };
const MONTH = "(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])\\p{L}*\\.?";
const DATE = new RegExp(`^(\\d+[-./ ]+${MONTH}([-./ ]\\d+)?|${MONTH}[-./ ]\\d+|\\d+([-./]\\d+){2}( .*)?)$`, "iu");

const warning = (code: string, { origin = "" }: { origin?: string }, message: string): InventoryWarning => ({
  code,
  origin,
  message,
});

/** The same for spellings that differ in letter case, punctuation or leading zeros. */
function gist(rackId: string): string {
  const parts = rackId.toLowerCase().match(/\p{L}+|\d+/gu) ?? [];
  return parts.map((part) => part.replace(/^0+(?=\d)/, "")).join(" ");
}

function rackWarnings(given: Records, stored: InventoryNames): InventoryWarning[] {
  const known = new Set(stored.rackIds);
  const byGist = new Map(Array.from(known, (rackId) => [gist(rackId), rackId]));
  const hint = (rackId: string): string | undefined => {
    const like = byGist.get(gist(rackId));
    if (like !== undefined) return `did you mean ${quoted(like)}?`;
    return DATE.test(rackId) ? "has a spreadsheet made it a date?" : undefined;
  };

  const ofRacks = given.racks.flatMap((rack) => {
    const doubt = known.has(rack.rackId) ? undefined : hint(rack.rackId);
    known.add(rack.rackId);
    byGist.set(gist(rack.rackId), byGist.get(gist(rack.rackId)) ?? rack.rackId);
    return doubt ? warning("oddRackId", rack, `the rack ${quoted(rack.rackId)} is new; ${doubt}`) : [];
  });
  const ofSwitches = [...Map.groupBy(given.switches, ({ rackId }) => rackId)].flatMap(([rackId, [first, ...more]]) => {
    if (!rackId || !first || known.has(rackId)) return [];
    const others = more.length > 0 ? `, here and in ${more.length} more,` : "";
    const advice = hint(rackId) ?? "import that rack with its profile, or its fabric is never configured";
    return warning("unknownRack", first, `rack_id ${quoted(rackId)}${others} names no expected rack; ${advice}`);
  });
  return [...ofRacks, ...ofSwitches];
}

/** Letter case is ignored, as it is when a command names a switch. */
function duplicates(
  given: Records,
  stored: InventoryNames,
  code: string,
  what: string,
  valueIn: (one: Named) => string,
): InventoryWarning[] {
  const owners = new Map(
    stored.switches.map((one) => [valueIn(one).toLowerCase(), `the expected switch ${one.bmcMac}`]),
  );
  return given.switches.flatMap((one) => {
    const value = valueIn(one).toLowerCase();
    if (value === "") return [];
    const owner = owners.get(value);
    if (owner) return warning(code, one, `the ${what} ${quoted(valueIn(one))} is also that of ${owner}`);
    owners.set(value, one.origin ?? one.bmcMac);
    return [];
  });
}

function valueWarnings(one: WithOrigin<SwitchDeclaration>): InventoryWarning[] {
  // The lowest bit of the first byte marks a group address, of which broadcast is one.
  const isNoPort = (mac: string): boolean => /^(.[13579BDF]|[0:]+$)/.test(mac);
  const macs = [one.bmcMac, ...one.nvosMacs]
    .filter(isNoPort)
    .map((mac) => warning("oddMac", one, `no port has the MAC ${mac}: it is a zero, broadcast or multicast address`));
  if (one.serialNumber === "" || !isFiller(one.serialNumber)) return macs;
  return [...macs, warning("fillerSerial", one, "the serial number is filler, so no tray can be checked against it")];
}

function labelWarnings(given: Records, stored: InventoryNames): InventoryWarning[] {
  const labels = [...given.racks, ...given.switches].flatMap(({ labels, origin }) =>
    Object.keys(labels).map((key) => ({ key, origin })),
  );
  const seen = new Set(stored.labelKeys);
  const spellings = new Map(Array.from(seen, (key) => [key.toLowerCase(), key]));
  return labels.flatMap((label) => {
    if (seen.has(label.key)) return [];
    seen.add(label.key);
    const other = spellings.get(label.key.toLowerCase());
    if (other === undefined) spellings.set(label.key.toLowerCase(), label.key);
    const message = `the label ${quoted(label.key)} is not the label ${quoted(other ?? "")}, since letter case counts`;
    return other === undefined ? [] : warning("labelCase", label, message);
  });
}

/** `stored` is the inventory before the import, and empty where there is no site yet. */
export function inventoryWarnings(given: Records, stored: InventoryNames = NO_SITE): InventoryWarning[] {
  const replaced = new Set(given.switches.map(({ bmcMac }) => bmcMac));
  const kept = { ...stored, switches: stored.switches.filter(({ bmcMac }) => !replaced.has(bmcMac)) };
  const serialOf = ({ serialNumber }: Named): string => (isFiller(serialNumber) ? "" : serialNumber);
  return [
    ...rackWarnings(given, kept),
    ...duplicates(given, kept, "duplicateSerial", "serial number", serialOf),
    ...duplicates(given, kept, "duplicateName", "name", ({ name }) => name),
    ...labelWarnings(given, stored),
    ...given.switches.flatMap(valueWarnings),
  ];
}
