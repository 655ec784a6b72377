// The API over real gRPC with the real vault, but no controller or explorer, so that records stay as a test leaves them.

import { status } from "@grpc/grpc-js";
import { vaultClient } from "@signalbox/bus";
import { connect } from "@signalbox/client";
import { main as componentManagerMain } from "@signalbox/component-manager";
import { main as vaultMain } from "@signalbox/credential-vault";
import { deriveSwitchId, EXPECTED_LOGIN_PREFIX } from "@signalbox/model";
import { ImportInventoryRequest } from "@signalbox/proto/api";
import { ExpectedRack, ExpectedSwitch } from "@signalbox/proto/forge";
import { anyOf, createSwitches, inTransaction } from "@signalbox/store";
import { expectedSwitches } from "@signalbox/store/site";
import { startServers } from "@signalbox/testing";

const profile = { rack_capabilities: { switch: { count: 9 } } };
const SITE = { sitename: "lab", max_find_by_ids: 5, rack_profiles: { NVL72: profile, NVL36: profile } };

export type Api = Awaited<ReturnType<typeof startApi>>;

/** `settings` is part of a site file, merged into the usual one. */
export async function startApi(settings: object = {}) {
  const servers = await startServers();
  const { db, bus } = servers;
  const vault = vaultClient(bus);
  let vaultService = await servers.start("credential-vault", vaultMain);

  async function startReplica(overrides: object = {}) {
    const service = await servers.start("component-manager", componentManagerMain, SITE, settings, overrides);
    return service.addresses.api as string;
  }

  const client = connect({ address: await startReplica() });
  return {
    ...client,
    servers,
    vault,
    startReplica,
    context: { settings: servers.settings(SITE), db, bus, vault, log: bus.log },
    rows: async (text: string, ...values: unknown[]) => (await db.$client.query(text, values)).rows,
    expectedLoginPaths: () => vault.list(EXPECTED_LOGIN_PREFIX, "", 5000),

    import: (switches: ExpectedSwitch[], racks: ExpectedRack[] = [], dryRun = false) =>
      client.inventory.importInventory(
        ImportInventoryRequest.create({
          switches: switches.map((entry, index) => ({ origin: `switches.csv: line ${index + 2}`, switch: entry })),
          racks: racks.map((rack, index) => ({ origin: `racks.json: entry ${index + 1}`, rack })),
          dryRun,
        }),
      ),

    /** Does what the explorer does when the BMC of `aSwitch(n)` answers, and returns the switch's id. */
    async discover(n: number) {
      const [expected] = await db
        .select()
        .from(expectedSwitches)
        .where(anyOf(expectedSwitches.bmcMac, [bmcMac(n)]));
      if (!expected) throw new Error(`switch ${n} is not expected`);
      const { name, description, labels, rackId } = expected;
      const serialNumber = `TRAY${n}`;
      const id = deriveSwitchId(serialNumber, "NVIDIA");
      const found = { id, name, description, labels, rackId, serialNumber, bmcMac: bmcMac(n) };
      await inTransaction(db, (tx) => createSwitches(tx, [found]));
      return id;
    },

    async withoutVault(work: () => Promise<void>) {
      await vaultService.stop();
      try {
        await work();
      } finally {
        vaultService = await servers.start("credential-vault", vaultMain);
      }
    },

    async clear() {
      await db.$client.query("delete from site.switches; delete from site.switch_history");
      await client.forge.deleteAllExpectedSwitches({});
      await client.forge.deleteAllExpectedRacks({});
      await Promise.all((await vault.list("", "", 5000)).map(vault.delete));
    },

    async stop() {
      client.close();
      await servers.stop();
    },
  };
}

const pairs = (n: number) => n.toString(16).toUpperCase().padStart(4, "0").replace(/^../, "$&:");
export const bmcMac = (n: number) => `02:AB:00:01:${pairs(n)}`;
export const nvosMac = (n: number) => `02:AB:00:02:${pairs(n)}`;

export function aSwitch(n: number, overrides: Partial<ExpectedSwitch> = {}) {
  return ExpectedSwitch.create({
    bmcMacAddress: bmcMac(n),
    bmcUsername: "root",
    bmcPassword: `bmc-secret-${n}`,
    switchSerialNumber: `SERIAL${n}`,
    nvosInterfaces: [{ macAddress: nvosMac(n), isPrimary: true }],
    nvosUsername: "admin",
    nvosPassword: `nvos-secret-${n}`,
    rackId: { id: "rack-01" },
    bmcIpAddress: `127.1.${n >> 8}.${n & 255}`,
    metadata: { name: `switch-${n}`, description: "", labels: [{ key: "row", value: "a" }] },
    ...overrides,
  });
}

export function aRack(id: string, profileId = "NVL72", name = "") {
  return ExpectedRack.create({ rackId: { id }, rackProfileId: { id: profileId }, metadata: { name } });
}

/** A call's status as `CODE: details`, or `OK`. */
export function outcomeOf(call: Promise<unknown>) {
  return call.then(
    () => "OK",
    (error) => `${status[error.code]}: ${error.details}`,
  );
}
