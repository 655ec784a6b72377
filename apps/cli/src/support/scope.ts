// What a support bundle is about.
import { type Client, listExpectedSwitches, listRacks } from "@signalbox/client";
import type { ExpectedSwitchStatus, Rack, Switch } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { filterOf, matchingSwitches, NO_MATCH, type Selection } from "../kit/selection.ts";

export interface Scope {
  isSite: boolean;
  switches: Switch[];
  /** Those of the switches too, since a rack's work is much of what happens to a switch. */
  racks: Rack[];
  /** Expected switches that have not appeared. */
  missing: ExpectedSwitchStatus[];
}

export async function scopeOf(client: Client, selection: Selection): Promise<Scope> {
  const { args, options } = selection;
  const picksSwitches = args.length > 0 || options.selector !== undefined || options.state !== undefined;
  const isSite = !picksSwitches && options.rack === undefined;
  const switches = await matchingSwitches(client, filterOf(selection));
  const missing = picksSwitches
    ? []
    : await Array.fromAsync(listExpectedSwitches(client, { onlyMissing: true, rackId: options.rack }));
  const rackIds = [...new Set([options.rack, ...switches.map(({ rackId }) => rackId)].flatMap((id) => id || []))];
  const racks = isSite || rackIds.length > 0 ? await Array.fromAsync(listRacks(client, isSite ? {} : { rackIds })) : [];
  if (!isSite && switches.length + missing.length === 0 && (picksSwitches || racks.length === 0))
    throw new CliError(NO_MATCH);
  return { isSite, switches, racks, missing };
}
