// Stored records as the API shows them.

import type { Attention } from "@signalbox/model";
import type { ExpectedSwitchStatus } from "@signalbox/proto/api";
import type { ExpectedRack, ExpectedSwitch, LinkedExpectedSwitch } from "@signalbox/proto/forge";
import { metadataMessage } from "../metadata.ts";
import type { ExpectedRackRecord, ExpectedSwitchView } from "../storage/inventory.ts";
import type { StoredSwitch } from "./changes.ts";

/** With the passwords, and with the ports in the fields of both generations of clients. */
export function expectedSwitchMessage(stored: StoredSwitch): ExpectedSwitch {
  return {
    expectedSwitchId: { value: stored.id },
    bmcMacAddress: stored.bmcMac,
    bmcUsername: stored.bmcLogin?.username ?? "",
    bmcPassword: stored.bmcLogin?.password ?? "",
    bmcIpAddress: stored.bmcIp ?? "",
    bmcRetainCredentials: stored.bmcRetainCredentials ?? undefined,
    switchSerialNumber: stored.serialNumber,
    metadata: metadataMessage(stored),
    rackId: stored.rackId ? { id: stored.rackId } : undefined,
    nvosUsername: stored.nvosLogin?.username,
    nvosPassword: stored.nvosLogin?.password,
    nvosIpAddress: stored.nvosIp ?? undefined,
    nvosMacAddresses: stored.nvosMacs,
    nvosInterfaces: stored.nvosMacs.map((macAddress, index) => ({ macAddress, isPrimary: index === 0 })),
  };
}

export function linkedSwitchMessage(view: ExpectedSwitchView): LinkedExpectedSwitch {
  const isExplored = view.switchId !== null || view.exploration.observedAt !== null;
  return {
    expectedSwitchId: { value: view.id },
    switchSerialNumber: view.serialNumber,
    bmcMacAddress: view.bmcMac,
    switchId: view.switchId ? { id: view.switchId } : undefined,
    exploredEndpointAddress: isExplored ? (view.bmcAddress ?? undefined) : undefined,
    rackId: view.rackId ? { id: view.rackId } : undefined,
  };
}

export function expectedStatusMessage(
  { exploration, ...view }: ExpectedSwitchView,
  attention: Attention | undefined,
): ExpectedSwitchStatus {
  return {
    bmcMac: view.bmcMac,
    name: view.name,
    serialNumber: view.serialNumber,
    rackId: view.rackId ?? "",
    bmcIp: view.bmcAddress ?? "",
    switchId: view.switchId ?? "",
    problem: exploration.problem ?? "",
    code: exploration.problemCode ?? undefined,
    problemSince: exploration.problemSince ?? undefined,
    needsOperator: exploration.needsOperator,
    attention: attention?.cause,
    nextAttemptAt: exploration.dueAt ?? undefined,
  };
}

export function expectedRackMessage(record: ExpectedRackRecord): ExpectedRack {
  return {
    rackId: { id: record.rackId },
    rackProfileId: { id: record.rackProfileId },
    metadata: metadataMessage(record),
  };
}
