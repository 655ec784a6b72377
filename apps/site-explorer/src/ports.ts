import type { ExplorationWrite } from "./commit.ts";
import type { ExplorationSnapshot, Port } from "./load.ts";

/** A fixed address wins over a lease. */
export function addressOf({ expected, leases }: ExplorationSnapshot, mac: string): string | undefined {
  const { bmcMac, bmcIp, nvosMacs, nvosIp } = expected;
  return (mac === bmcMac && bmcIp) || (mac === nvosMacs[0] && nvosIp) || leases[mac];
}

/** The ports that are not yet on record as they should be, and those on record that no longer have an address. */
export function portChanges(
  snapshot: ExplorationSnapshot,
  switchId: string | null,
): Pick<ExplorationWrite, "ports" | "lostPorts"> {
  const { expected, record } = snapshot;
  const known = new Map(snapshot.ports.map((port) => [port.mac, port]));
  // The controller links NVOS ports while the switch is in Initializing. One that turns up later is linked here.
  const isPastLinking = record !== null && !["created", "initializing"].includes(record.state.state);

  const ports: Port[] = [];
  const lostPorts: string[] = [];
  for (const mac of [expected.bmcMac, ...expected.nvosMacs]) {
    const kind = mac === expected.bmcMac ? "bmc" : "nvos";
    const address = addressOf(snapshot, mac);
    const port = known.get(mac);
    const owner = kind === "bmc" ? switchId : (port?.switchId ?? (isPastLinking ? switchId : null));
    if (!address) {
      if (port) lostPorts.push(mac);
    } else if (port?.address !== address || port.switchId !== owner) {
      ports.push({ mac, kind, address, switchId: owner });
    }
  }
  return { ports, lostPorts };
}
