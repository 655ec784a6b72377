import { parseMac } from "@signalbox/model";
import type { InjectFaultRequest } from "@signalbox/proto/simulator";
import { connectSimulator, type Site } from "@signalbox/simulator";
import { faultKind } from "../sim/kinds.ts";

type Fault = Pick<InjectFaultRequest, "kind" | "bmcMac">;

/** `job-fails`, or `job-fails@rack-01-switch-3`. The switch has no id yet, so it goes by name, serial or BMC MAC. */
export function parseFault(text: string, { expectedSwitches }: Site): Fault {
  const [, fault = "", name] = /^([^@]*)(?:@(.*))?$/s.exec(text) ?? [];
  const kind = faultKind(fault);
  if (name === undefined) return { kind, bmcMac: "" };
  const wanted = (parseMac(name) ?? name.trim()).toLowerCase();
  const found = expectedSwitches.expected_switches.find((entry) =>
    [entry.metadata.name, entry.switch_serial_number.toLowerCase(), entry.bmc_mac_address].includes(wanted),
  );
  if (!found) throw new Error(`the demo has no switch ${JSON.stringify(name)}; its first is rack-01-switch-1`);
  return { kind, bmcMac: found.bmc_mac_address };
}

/**
 * Also makes the simulator the DHCP server of the site at `api`, so that its switches can be decommissioned. `freshMac`
 * names a tray that is to be as it left the factory.
 */
export async function prepareSimulator(
  address: string,
  api: string,
  faults: Fault[],
  freshMac?: string,
): Promise<void> {
  using stops = new DisposableStack();
  const simulator = stops.adopt(connectSimulator(address), ({ close }) => close());
  await simulator.configure({ dhcpApi: api });
  if (freshMac) await simulator.changeSwitch({ bmcMac: freshMac, factoryFresh: true });
  for (const fault of faults) await simulator.injectFault(fault);
}
