import { randomBytes } from "node:crypto";
import { print } from "@signalbox/cli/kit/output";
import type { Run } from "@signalbox/cli/kit/session";
import { FaultKind } from "@signalbox/proto/simulator";
import type { SwitchSpec } from "@signalbox/simulator";
import { type SimOptions, withSimulator } from "./session.ts";

/** Locally administered, and apart from those of a generated site. */
const newMac = (): string =>
  ["0a", ...Array.from(randomBytes(5), (byte) => byte.toString(16).padStart(2, "0"))].join(":");

/** Prints an inventory file with what the new tray's label says. */
export const swap: Run<SimOptions> = withSimulator(async ({ args: [name], simulator, macOf }) => {
  const old = (await simulator.getSwitch(await macOf(name))).spec as SwitchSpec;
  const serial = `SPARE${randomBytes(4).toString("hex").toUpperCase()}`;
  const spec = { ...old, bmcMac: newMac(), nvosMac: newMac(), serial, inService: undefined, factoryFresh: true };
  await simulator.injectFault({ kind: FaultKind.TRAY_DEAD, bmcMac: old.bmcMac });
  await simulator.addSwitches([spec]);
  const entry = {
    bmc_mac_address: spec.bmcMac,
    bmc_username: spec.bmcUsername,
    bmc_password: spec.bmcPassword,
    switch_serial_number: serial,
    nvos_mac_addresses: [spec.nvosMac],
  };
  print(JSON.stringify({ expected_switches: [entry] }));
});
