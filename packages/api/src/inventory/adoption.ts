// What an import says about adoption, and what has come of that (X41).
import { type Adoption, attentionOf } from "@signalbox/model";
import {
  AdoptionStatus,
  type GetAdoptionsRequest,
  type GetAdoptionsResponse,
  type ImportInventoryRequest,
} from "@signalbox/proto/api";
import { readExpectedSwitchFacts, readRacks } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readMac, readRackId } from "../fields.ts";
import { judgeRacks } from "../racks/judged.ts";
import { invalid } from "../refusals.ts";
import { findExpectedSwitches } from "../storage/inventory.ts";
import { findSwitches } from "../storage/switches.ts";
import { checkLength } from "../switches/selection.ts";
import { missingProgress, rackProgress, switchProgress, unlessPassive } from "./adoption-status.ts";

const MAX_KEYS = 1000;

/** For every entry of the request. Undefined keeps what is stored. */
export function readIntent({ adopt, bringUp }: ImportInventoryRequest): Adoption | null | undefined {
  if (adopt && bringUp) throw invalid("bring_up", "cannot be given with adopt");
  if (adopt) return { requestedAt: new Date().toISOString() };
  return bringUp ? null : undefined;
}

async function switchStatuses({ db, settings }: ApiContext, bmcMacs: string[]): Promise<AdoptionStatus[]> {
  const expected = await findExpectedSwitches(db, { bmcMacs });
  const views = await findSwitches(db, { ids: expected.flatMap(({ switchId }) => switchId ?? []) });
  const byMac = new Map(views.map((view) => [view.bmcMac, view]));
  const missing = await readExpectedSwitchFacts(db, bmcMacs);
  const attentions = new Map(missing.map(({ id, facts }) => [id, attentionOf(facts)]));
  return expected.map((one) => {
    const view = byMac.get(one.bmcMac);
    const found = view ? switchProgress(view) : missingProgress(one, attentions.get(one.bmcMac));
    const progress = unlessPassive(found, settings.listen_only);
    const name = view?.name ?? (one.name || one.serialNumber);
    return AdoptionStatus.create({ key: one.bmcMac, name, rackId: one.rackId ?? "", ...progress });
  });
}

async function rackStatuses(context: ApiContext, ids: string[]): Promise<AdoptionStatus[]> {
  const racks = await judgeRacks(context, await readRacks(context.db, ids));
  const byId = new Map(racks.map((rack) => [rack.record.id, rack]));
  return ids.map((id) => {
    const progress = unlessPassive(rackProgress(byId.get(id)), context.settings.listen_only);
    return AdoptionStatus.create({ key: id, name: id, ...progress });
  });
}

export async function getAdoptions(context: ApiContext, request: GetAdoptionsRequest): Promise<GetAdoptionsResponse> {
  checkLength("bmc_macs", request.bmcMacs, MAX_KEYS);
  checkLength("rack_ids", request.rackIds, MAX_KEYS);
  const bmcMacs = request.bmcMacs.map((mac) => readMac("bmc_macs", mac));
  const rackIds = request.rackIds.map((id) => readRackId("rack_ids", id));
  return {
    switches: bmcMacs.length > 0 ? await switchStatuses(context, bmcMacs) : [],
    racks: rackIds.length > 0 ? await rackStatuses(context, rackIds) : [],
  };
}
