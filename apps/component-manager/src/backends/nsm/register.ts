// NSM may have forgotten a switch or hold an old password, so every operation begins by registering it.

import type { CallResult } from "@signalbox/model";
import { type RegisterNVSwitchResponse, StatusCode, type Subsystem, Vendor } from "@signalbox/proto/nsm";
import type { Endpoint, Node } from "../backend.ts";
import type { Nsm } from "./link.ts";

export interface Registration {
  uuid: string;
  isNew: boolean;
}

function subsystem(endpoint: Endpoint | null): Subsystem | undefined {
  return endpoint
    ? { macAddress: endpoint.mac, ipAddress: endpoint.ip, credentials: endpoint.login, port: 0 }
    : undefined;
}

export function readRegistration(entry: RegisterNVSwitchResponse | undefined): Registration | CallResult {
  // SUCCESS is NSM's zero value, so an empty entry has it too.
  if (entry?.status === StatusCode.SUCCESS && entry.uuid) return { uuid: entry.uuid, isNew: entry.isNew };
  return {
    outcome: entry?.status === StatusCode.INVALID_ARGUMENT ? "invalid" : "rejected",
    message: `NSM did not register the switch: ${entry?.error || "it gave no reason"}`,
  };
}

/** One switch a call, because the answers name no switch and their order is not promised. */
export async function register(nsm: Nsm, { bmc, nvos, rackId }: Node): Promise<Registration | CallResult> {
  const request = { vendor: Vendor.NVIDIA, bmc: subsystem(bmc), nvos: subsystem(nvos), rackId: rackId ?? "" };
  const { responses } = await nsm.registerNvSwitches({ registrationRequests: [request] });
  return readRegistration(responses[0]);
}
