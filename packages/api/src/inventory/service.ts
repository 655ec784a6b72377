import { attentionOf, parseMac } from "@signalbox/model";
import type { InventoryServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { readExpectedSwitchFacts } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { findExpectedSwitches, readInventoryNames } from "../storage/inventory.ts";
import { getAdoptions, readIntent } from "./adoption.ts";
import { editInventory } from "./edit.ts";
import { readRacks, readSwitches } from "./entries.ts";
import { expectedStatusMessage } from "./messages.ts";
import { importFromNico } from "./nico/import.ts";
import { surveyEntries } from "./survey.ts";
import { inventoryWarnings } from "./warnings.ts";

export function inventoryHandlers(context: ApiContext): RpcHandlers<typeof InventoryServiceService> {
  return {
    async importInventory(request) {
      const givenRacks = request.racks.map((entry) => ({ origin: entry.origin, message: entry.rack }));
      const givenSwitches = request.switches.map((entry) => ({ origin: entry.origin, message: entry.switch }));
      const adoption = readIntent(request);
      const racks = readRacks("racks", givenRacks, context.settings).map((entry) => ({ ...entry, adoption }));
      const switches = readSwitches("switches", givenSwitches).map((entry) => ({ ...entry, adoption }));
      if (request.nico || [...request.racks, ...request.switches].some((entry) => entry.nico))
        return importFromNico(context, request, { racks, switches }, adoption);
      const warnings = inventoryWarnings({ racks, switches }, await readInventoryNames(context.db));
      const changes = await editInventory(context, () => ({ racks, switches }), { dryRun: request.dryRun });
      // Outside the inventory's lock, since it waits for devices.
      const survey = request.dryRun && request.survey ? await surveyEntries(context, switches) : undefined;
      return { ...changes, warnings, survey };
    },

    getAdoptions: (request) => getAdoptions(context, request),

    async listExpectedSwitches({ onlyMissing, rackId, ...request }) {
      const size = pageSize(request.pageSize);
      const afterMac = readPageToken(request.pageToken, (key) => parseMac(key) === key);
      const rows = await findExpectedSwitches(context.db, { onlyMissing, rackId, afterMac }, size + 1);
      const { page, nextPageToken } = pageOf(rows, size, ({ bmcMac }) => bmcMac);
      const missing = await readExpectedSwitchFacts(
        context.db,
        page.map(({ bmcMac }) => bmcMac),
      );
      const attentions = new Map(missing.map(({ id, facts }) => [id, attentionOf(facts)]));
      return {
        expectedSwitches: page.map((one) => expectedStatusMessage(one, attentions.get(one.bmcMac))),
        nextPageToken,
      };
    },
  };
}
