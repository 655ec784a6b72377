import { deriveSwitchId, NO_REPORTS, type SwitchRecord } from "@signalbox/model";
import { type BmcFailureKind, Tray } from "@signalbox/proto/internal";
import type { ExplorationRecord } from "@signalbox/store";
import type { ProbeResult } from "./findings.ts";
import type { ExplorationSnapshot } from "./load.ts";

export const [BMC, PRIMARY, SECOND] = ["02:00:00:01:00:01", "02:00:00:02:00:01", "02:00:00:03:00:01"];
export const ID = deriveSwitchId("SN1", "NVIDIA");
export const NOW = new Date("2026-12-25T10:00:00Z");
export const POLICY = { intervalMs: 300_000 };
export const METADATA = { name: "one", description: "", labels: {}, rackId: "rack-01" };
export const LINKED = [
  { mac: BMC, kind: "bmc" as const, address: "127.0.1.1", switchId: ID },
  { mac: PRIMARY, kind: "nvos" as const, address: "127.0.2.1", switchId: ID },
];

export const after = (ms: number) => new Date(NOW.getTime() + ms);
export const delayOf = (time: Date | null) => (time?.getTime() ?? Number.NaN) - NOW.getTime();

export function anExploration(changes: Partial<ExplorationRecord> = {}) {
  const blank = { failures: 0, problem: null, problemSince: null, watchUntil: null, reachable: null, report: null };
  return {
    bmcMac: BMC,
    ...blank,
    inventoryDueAt: new Date(NOW.getTime() + 86_400_000),
    ...changes,
  } as ExplorationRecord;
}

export function expectedOnly({ expected = {}, ...changes }: Record<string, unknown> = {}) {
  const addresses = { bmcIp: "127.0.1.1", nvosIp: "127.0.2.1", nvosMacs: [PRIMARY] };
  return {
    expected: { bmcMac: BMC, ...METADATA, ...addresses, ...(expected as object) },
    exploration: anExploration(),
    record: null,
    identity: { bmcMac: BMC, bmcIp: addresses.bmcIp, bmcDoubt: null, doubts: [] },
    ports: [],
    leases: {},
    hasDhcpServer: false,
    suppression: null,
    health: NO_REPORTS,
    call: null,
    now: NOW,
    ...changes,
  } as unknown as ExplorationSnapshot;
}

export function discovered(changes: Record<string, unknown> = {}, state = "ready") {
  const record = { id: ID, serialNumber: "SN1", ...METADATA, state: { state } } as SwitchRecord;
  return expectedOnly({ record, ports: LINKED, ...changes });
}

export function seeing(changes: Partial<Tray> = {}, withInventory = false): ProbeResult {
  const tray = { isSwitch: true, serialNumber: "SN1", manufacturer: "NVIDIA", powerState: "on", ...changes };
  return { kind: "tray", tray: Tray.create(tray), withInventory };
}

export const failing = (kind: BmcFailureKind): ProbeResult => ({
  kind: "failure",
  failure: { kind, message: "it failed" },
});
