import { randomUUID } from "node:crypto";
import { busClient, vaultClient } from "@signalbox/bus";
import { main as vaultMain } from "@signalbox/credential-vault";
import { bmcLoginPath } from "@signalbox/model";
import { GatewayServiceService, InspectBmcRequest, ResetKind } from "@signalbox/proto/internal";
import { connectSimulator, generateSite, startSimulator } from "@signalbox/simulator";
import { createSwitches, editSwitches, inTransaction } from "@signalbox/store";
import { expectedSwitches } from "@signalbox/store/site";
import { startServers } from "@signalbox/testing";
import { main } from "./index.ts";

export const { RESTART_SYSTEM, FACTORY_RESET_BMC } = ResetKind;

/** Real servers and a real vault. Each test starts the gateways that it needs. */
export async function startRig() {
  const servers = await startServers();
  await servers.start("credential-vault", vaultMain);
  const vault = vaultClient(servers.bus);
  const gateway = busClient(servers.bus, GatewayServiceService, { name: "bmc-gateway", timeoutMs: 90_000 });
  /** As a controller does before it asks. */
  async function commitKey({ mac: bmcMac }, key) {
    const identity = { id: bmcMac, bmcMac, serialNumber: bmcMac, name: bmcMac, description: "", labels: {} };
    await inTransaction(servers.db, async (tx) => {
      const expected = { ...identity, id: randomUUID(), nvosMacs: [], bmcLoginPath: "" };
      await tx.insert(expectedSwitches).values(expected).onConflictDoNothing();
      await createSwitches(tx, [{ ...identity, rackId: null }]);
      await editSwitches(tx, [{ id: bmcMac, callKey: key }]);
    });
  }
  return {
    servers,
    vault,
    gateway,
    async startGateway(bmc) {
      const service = await servers.start("bmc-gateway", main, { signalbox: { bmc } });
      return { stop: service.stop, [Symbol.asyncDispose]: service.stop };
    },
    async enrol(mac, ip, login) {
      await vault.write(bmcLoginPath(mac), login);
      return { mac, ip, loginPaths: [bmcLoginPath(mac)] };
    },
    /** The tray, or the failure. */
    async inspect(bmc, options = {}) {
      return (await gateway.inspectBmc(InspectBmcRequest.create({ bmc, ...options }))).result.value;
    },
    async reset(bmc, kind, key = randomUUID(), withheldBecause = "") {
      await commitKey(bmc, key);
      return gateway.resetBmc({ bmc, kind, key, withheldBecause });
    },
    async changePassword(bmc, version, request = {}) {
      const key = randomUUID();
      await commitKey(bmc, key);
      const { outcome, seen } = await gateway.changeBmcPassword({ key, bmc, version, verifyOnly: false, ...request });
      return { outcome, ...seen.result.value };
    },
    /** As if the wait after the last refused login had passed. */
    endHold: ({ mac }) => servers.db.$client.query("update gateway.bmcs set held_until = now() where mac = $1", [mac]),
    stop: () => servers.stop(),
  };
}

/** The same with the simulator, from which each test takes trays of its own. */
export async function startSimulatedRig() {
  const rig = await startRig();
  const simulator = await startSimulator();
  const control = connectSimulator(simulator.addresses.control);
  const { switches } = generateSite(30);
  await control.addSwitches(switches);
  const settings = { connect_to: simulator.addresses.bmc };
  return {
    ...rig,
    control,
    settings,
    startGateway: (bmc = {}) => rig.startGateway({ ...settings, ...bmc }),
    async nextTray() {
      const spec = switches.shift();
      const login = { username: spec.bmcUsername, password: spec.bmcPassword };
      const bmc = await rig.enrol(spec.bmcMac.toUpperCase(), spec.bmcIp, login);
      const fault = (kind, details = {}) => control.injectFault({ kind, bmcMac: spec.bmcMac, ...details });
      return { spec, login, bmc, fault, state: () => control.getSwitch(spec.bmcMac) };
    },
    async stop() {
      await rig.stop();
      control.close();
      await simulator.stop();
    },
  };
}
