// What an import would refuse and warn of, for `signalbox check`. Unlike an import, it goes on after a refusal.
import type { ImportInventoryRequest, InventoryWarning } from "@signalbox/proto/api";
import { RpcError } from "@signalbox/proto/grpc";
import type { Settings } from "@signalbox/service/settings";
import type { ExpectedSwitchRecord, Queryable } from "@signalbox/store";
import {
  type ExpectedRackRecord,
  findExpectedRacks,
  findExpectedSwitches,
  readInventoryNames,
} from "../storage/inventory.ts";
import { rackChange, switchChange } from "./changes.ts";
import type { SwitchDeclaration } from "./declarations.ts";
import { readRacks, readSwitches, type WithOrigin } from "./entries.ts";
import { checkUnique } from "./uniqueness.ts";
import { inventoryWarnings } from "./warnings.ts";

export { isSameLogin } from "./changes.ts";
export type { SwitchDeclaration } from "./declarations.ts";

export interface Review {
  refusals: string[];
  warnings: InventoryWarning[];
  /** The entries that were not refused. No two have the same address. */
  switches: WithOrigin<SwitchDeclaration>[];
  /** The whole inventory as it would be afterwards. */
  after: {
    racks: Map<string, ExpectedRackRecord>;
    switches: Map<string, ExpectedSwitchRecord>;
  };
}

/** `db` is the site's database, where there is one. It is only read. */
export async function reviewInventory(
  request: Pick<ImportInventoryRequest, "racks" | "switches">,
  settings: Settings,
  db?: Queryable,
): Promise<Review> {
  const refusals: string[] = [];
  function note(error: unknown): [] {
    if (!(error instanceof RpcError)) throw error;
    refusals.push(error.message);
    return [];
  }
  function unlessRefused<Result>(judge: () => Result[]): Result[] {
    try {
      return judge();
    } catch (error) {
      return note(error);
    }
  }

  const storedRacks = new Map((db ? await findExpectedRacks(db) : []).map((one) => [one.rackId, one]));
  const stored = new Map((db ? await findExpectedSwitches(db, {}) : []).map((one) => [one.bmcMac, one]));
  const givenRacks = request.racks.map(({ origin, rack }) => ({ origin, message: rack }));
  const givenSwitches = request.switches.map((entry) => ({ origin: entry.origin, message: entry.switch }));

  const racks = unlessRefused(() => readRacks("racks", givenRacks, settings, note));
  const rackRecords = racks.flatMap((one) =>
    unlessRefused(() => [rackChange(one, storedRacks.get(one.rackId)).record]),
  );
  const changes = unlessRefused(() => readSwitches("switches", givenSwitches, undefined, note)).flatMap((entry) =>
    unlessRefused(() => [{ entry, record: switchChange(entry, stored.get(entry.bmcMac)).record }]),
  );
  const switches = changes.map(({ entry }) => entry);
  if (db) await checkUnique(db, switches, []).catch(note);

  return {
    refusals,
    warnings: inventoryWarnings({ racks, switches }, db && (await readInventoryNames(db))),
    switches,
    after: {
      racks: new Map([...storedRacks.values(), ...rackRecords].map((one) => [one.rackId, one])),
      switches: new Map([...stored.values(), ...changes.map(({ record }) => record)].map((one) => [one.bmcMac, one])),
    },
  };
}
