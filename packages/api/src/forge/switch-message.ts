// A switch as NICo's clients read it. Several facts appear twice, in the fields of older and of newer clients.
import { isIPv6 } from "node:net";
import {
  describeUnrecognized,
  type HealthReports,
  isExcused,
  isFabricRunning,
  isOverdue,
  type RackRecord,
  type SwitchRecord,
  switchSlaMs,
  versionTime,
} from "@signalbox/model";
import {
  AddressFamily,
  type ControllerStateReason,
  FabricManagerState,
  type StateHistoryRecord,
  type StateSla,
  type Switch,
  type SwitchNvosPortInfo,
  type SwitchStatus,
} from "@signalbox/proto/forge";
import { metadataMessage } from "../metadata.ts";
import type { HistoryRecord, RackHistoryRecord } from "../storage/history.ts";
import type { SwitchView } from "../storage/switches.ts";
import { healthStatusFields } from "./health.ts";

const FABRIC_STATES = {
  ok: FabricManagerState.OK,
  not_ok: FabricManagerState.NOT_OK,
  unknown: FabricManagerState.UNKNOWN,
};

function fabricStatus({
  fabricManagerStatus: status,
}: SwitchView): Pick<SwitchStatus, "fabricManagerStatus" | "fabricManagerStatusDetails"> {
  if (!status) return {};
  return {
    fabricManagerStatus: isFabricRunning(status) ? "running" : "not_running",
    fabricManagerStatusDetails: {
      fabricManagerState: FABRIC_STATES[status.fabric_manager_state],
      additionInfo: status.addition_info ?? undefined,
      reason: status.reason ?? undefined,
      errorMessage: status.error_message ?? undefined,
    },
  };
}

export function stateReason({ state, outcome }: SwitchRecord | RackRecord): ControllerStateReason | undefined {
  if (state.state === "unrecognized") return { outcome: "ERROR", outcomeMsg: describeUnrecognized(state) };
  if (!outcome) return undefined;
  switch (outcome.outcome) {
    case "wait":
      return { outcome: "WAIT", outcomeMsg: outcome.reason };
    case "error":
      return { outcome: "ERROR", outcomeMsg: outcome.err };
    case "transition":
      return { outcome: "TRANSITION" };
    case "donothing":
      return { outcome: "DO_NOTHING" };
  }
}

function stateSla(view: SwitchView): StateSla {
  const slaMs = switchSlaMs(view.state);
  return {
    sla: slaMs === undefined ? undefined : { seconds: BigInt(Math.round(slaMs / 1000)), nanos: 0 },
    timeInStateAboveSla: isOverdue(view, view.now) && !isExcused(view.facts.alerts),
  };
}

function nvosPorts({ interfaces, expected }: SwitchView): SwitchNvosPortInfo[] {
  return interfaces
    .filter(({ kind }) => kind === "nvos")
    .toSorted((a, b) => (a.mac < b.mac ? -1 : 1))
    .map(({ mac, address }) => ({
      mac,
      addresses: [{ address, addressFamily: isIPv6(address) ? AddressFamily.V6 : AddressFamily.V4 }],
      isPrimary: mac === expected?.nvosMacs[0],
    }));
}

export function switchMessage(view: SwitchView, reports: HealthReports | undefined): Switch {
  const state = JSON.stringify(view.state);
  const reason = stateReason(view);
  const sla = stateSla(view);
  const name = view.expected?.name || view.expected?.serialNumber || view.serialNumber;
  const bmc = view.interfaces.find(({ kind }) => kind === "bmc");
  const ports = nvosPorts(view);
  const primary = ports.find(({ isPrimary }) => isPrimary);
  return {
    id: { id: view.id },
    config: { name, enableNmxc: false },
    metadata: metadataMessage(view),
    version: view.metadataVersion,
    controllerState: state,
    stateVersion: view.stateVersion,
    deleted: view.deleted ?? undefined,
    rackId: view.rackId ? { id: view.rackId } : undefined,
    placementInRack: { slotNumber: view.slotNumber ?? undefined, trayIndex: view.trayIndex ?? undefined },
    isPrimary: view.isPrimary,
    bmcInfo: { mac: view.bmcMac ?? undefined, ip: bmc?.address, machineInterfaceId: bmc && { value: bmc.id } },
    nvosInfo: primary && { mac: primary.mac, ip: primary.addresses[0]?.address },
    status: {
      switchName: name,
      serialNumber: view.serialNumber,
      controllerState: state,
      stateReason: reason,
      stateSla: sla,
      lifecycle: { state, version: view.stateVersion, stateReason: reason, sla },
      powerState: view.reading?.powerState ?? undefined,
      healthStatus: view.reading?.health?.toLowerCase() || undefined,
      ...healthStatusFields("switch", reports, view.now),
      nvosPorts: ports,
      ...fabricStatus(view),
    },
  };
}

export function historyMessage({ state, version }: HistoryRecord | RackHistoryRecord): StateHistoryRecord {
  return { state: JSON.stringify(state), version, time: versionTime(version) };
}
