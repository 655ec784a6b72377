import type { ExplorationSnapshot, Port } from "@signalbox/store";

/** The ports with a fixed address that are not yet on record as they should be. */
export function changedPorts({ expected, record, ports }: ExplorationSnapshot, switchId: string | null): Port[] {
  const known = new Map(ports.map((port) => [port.mac, port]));
  const [primaryMac] = expected.nvosMacs;
  // The controller links NVOS ports while the switch is in Initializing. One that is declared later is linked here.
  const isPastLinking = record !== null && !["created", "initializing"].includes(record.state.state);

  const wanted: Port[] = [];
  if (expected.bmcIp) wanted.push({ mac: expected.bmcMac, kind: "bmc", address: expected.bmcIp, switchId });
  if (expected.nvosIp && primaryMac) {
    const owner = known.get(primaryMac)?.switchId ?? (isPastLinking ? switchId : null);
    wanted.push({ mac: primaryMac, kind: "nvos", address: expected.nvosIp, switchId: owner });
  }
  return wanted.filter(({ mac, address, switchId: owner }) => {
    const port = known.get(mac);
    return port?.address !== address || port.switchId !== owner;
  });
}
