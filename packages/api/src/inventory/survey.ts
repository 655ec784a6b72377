// Finds the trays that an import would bring up although they look to be in service (X41).
import { cannot } from "@signalbox/model";
import type { Survey } from "@signalbox/proto/api";
import { anyOf } from "@signalbox/store";
import { leases } from "@signalbox/store/site";
import type { ApiContext } from "../context.ts";
import { findExpectedSwitches } from "../storage/inventory.ts";
import type { SwitchDeclaration } from "./declarations.ts";

/** One of each rack comes first, then a second of each, so that a survey that is cut short has still seen every rack. */
export function rackByRack<Entry extends { rackId: string | null }>(entries: Entry[]): Entry[] {
  const racks = [...Map.groupBy(entries, ({ rackId }) => rackId).values()];
  return racks
    .flatMap((own) => own.map((entry, turn) => ({ entry, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ entry }) => entry);
}

async function toBeBroughtUp({ db }: ApiContext, entries: SwitchDeclaration[]): Promise<SwitchDeclaration[]> {
  const records = await findExpectedSwitches(db, { bmcMacs: entries.map(({ bmcMac }) => bmcMac) });
  const stored = new Map(records.map((record) => [record.bmcMac, record]));
  return entries.filter(({ bmcMac, adoption }) => {
    const record = stored.get(bmcMac);
    return !record?.switchId && !(adoption === undefined ? record?.adoption : adoption);
  });
}

/** Undefined at a site whose bring-up changes nothing on a tray. */
export async function surveyEntries(context: ApiContext, entries: SwitchDeclaration[]): Promise<Survey | undefined> {
  const { devices } = context.hardware;
  if (!devices || cannot(devices.backend.name, "disable-mtls")) return undefined;
  const wanted = await toBeBroughtUp(context, entries);
  const macs = wanted.flatMap(({ nvosIp, nvosMacs }) => (nvosIp ? [] : nvosMacs.slice(0, 1)));
  const rows = await context.db.select().from(leases).where(anyOf(leases.mac, macs));
  const leased = new Map(rows.map(({ mac, address }) => [mac, address]));
  const trays = rackByRack(wanted).flatMap((entry) => {
    const address = entry.nvosIp ?? leased.get(entry.nvosMacs[0] ?? "");
    return address ? { entry, address } : [];
  });

  const glances = await devices.survey(trays.map(({ address }) => address));
  const inService = trays.flatMap(({ entry: { bmcMac, name, serialNumber, rackId } }, index) => {
    const glance = glances[index];
    const isInService = typeof glance === "object" && glance.signs.length > 0;
    return isInService ? { bmcMac, name: name || serialNumber, rackId: rackId ?? "", ...glance } : [];
  });
  return {
    inService: inService.sort((a, b) => a.bmcMac.localeCompare(b.bmcMac)),
    answered: glances.filter((glance) => typeof glance === "object").length,
    silent: glances.filter((glance) => glance === "silent").length,
    withoutAddress: wanted.length - trays.length,
    notLookedAt: glances.filter((glance) => glance === "late").length,
  };
}
