// How a BMC is asked which tray it is, and what its answer means. Pure.
import { bmcLoginPath, DOUBT_CODES, type ProblemCode, type SwitchRecord } from "@signalbox/model";
import { type Bmc, BmcFailureKind, type InspectBmcResponse } from "@signalbox/proto/internal";
import type { EndpointRecord, IdentityRecord, Sighting } from "@signalbox/store";
import { judgeSerial } from "./serial.ts";

export interface Problem extends Pick<Sighting, "pinnedFor"> {
  problem: string;
  problemCode: ProblemCode;
  needsOperator: boolean;
  /** The serial number or the certificate that is wrong. */
  seen?: string;
}

const BAD_ANSWER = { problemCode: "bmcBadAnswer", needsOperator: false } as const;
const WRONG_DEVICE = { problemCode: "wrongDevice", needsOperator: true } as const;
/** Any other kind of failure is a bad answer that may pass. */
const FAILURES: Partial<Record<BmcFailureKind, Omit<Problem, "problem">>> = {
  [BmcFailureKind.UNREACHABLE]: { problemCode: "bmcUnreachable", needsOperator: false },
  [BmcFailureKind.BUSY]: { problemCode: "bmcBusy", needsOperator: false },
  [BmcFailureKind.NOT_ASKED]: { problemCode: "retrying", needsOperator: false },
  [BmcFailureKind.BAD_ANSWER]: { problemCode: "bmcBadAnswer", needsOperator: true },
  [BmcFailureKind.FORBIDDEN]: { problemCode: "bmcForbidden", needsOperator: true },
  [BmcFailureKind.UNTRUSTED]: { problemCode: "bmcUntrusted", needsOperator: true },
  [BmcFailureKind.CERTIFICATE_CHANGED]: { problemCode: "bmcCertificateChanged", needsOperator: true },
  [BmcFailureKind.PASSWORD_REJECTED]: { problemCode: "rejected", needsOperator: true },
  [BmcFailureKind.NO_LOGIN]: { problemCode: "bmcLoginRefused", needsOperator: true },
  [BmcFailureKind.LOGIN_REFUSED]: { problemCode: "bmcLoginRefused", needsOperator: true },
  [BmcFailureKind.PASSWORD_CHANGE_REQUIRED]: { problemCode: "bmcLoginRefused", needsOperator: true },
};

export function bmcRequest(
  { expected, record }: Pick<EndpointRecord, "expected" | "record">,
  { bmcIp, flashKey }: IdentityRecord,
): Bmc {
  const loginPaths = [bmcLoginPath(expected.bmcMac), expected.bmcLoginPath];
  return {
    mac: expected.bmcMac,
    ip: bmcIp ?? "",
    loginPaths,
    serialNumber: record?.serialNumber,
    flashKey,
  };
}

/** Undefined for a switch's tray that may be this one. `owner` is the other switch that has its serial number, if known. */
export function bmcProblem(
  result: NonNullable<InspectBmcResponse["result"]>,
  record: Pick<SwitchRecord, "serialNumber"> | null,
  owner?: string,
): Problem | undefined {
  if (result.$case === "failure") {
    const { kind, message, certificate, pinnedFor } = result.value;
    return { problem: message, ...(FAILURES[kind] ?? BAD_ANSWER), seen: certificate, pinnedFor };
  }
  const { isSwitch, serialNumber } = result.value;
  if (!isSwitch)
    return { problem: "the BMC is not an NVLink switch's: it has no chassis MGX_NVSwitch_0", ...WRONG_DEVICE };
  if (!serialNumber) return { problem: "the BMC reports no serial number for its tray yet", ...BAD_ANSWER };
  const verdict = judgeSerial("bmc", serialNumber, { tray: record?.serialNumber, port: record?.serialNumber, owner });
  return verdict.kind === "another" ? { problem: verdict.why, ...WRONG_DEVICE, seen: serialNumber } : undefined;
}

/** No problem lifts a doubt. Undefined for a problem that says nothing of which tray answered. */
export function bmcSighting(bmcMac: string, address: string, found: Problem | undefined): Sighting | undefined {
  if (!found) return { bmcMac, port: "bmc", address, doubt: null };
  const { problem: message, problemCode, seen = "", pinnedFor } = found;
  const code = DOUBT_CODES.find((one) => one === problemCode && one !== "addressShared");
  return code && { bmcMac, port: "bmc", address, doubt: { code, seen, message }, pinnedFor };
}
