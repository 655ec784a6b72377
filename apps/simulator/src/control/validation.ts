// A request that could never take effect is refused, so that no test passes because its fault was misspelt.
import { isIP } from "node:net";
import { status } from "@grpc/grpc-js";
import { RpcError } from "@signalbox/proto/grpc";
import { NVSwitchManagerService } from "@signalbox/proto/nsm";
import { RackManagerService } from "@signalbox/proto/rms";
import { RackManagerV2Service } from "@signalbox/proto/rms-v2";
import { FaultKind, type InjectFaultRequest, JobKind, type SwitchSpec } from "@signalbox/proto/simulator";
import { invalid, rpcName } from "../backend.ts";
import { BMC_CALLS, failingResource } from "../bmc/server.ts";
import { type Tree, whyRefused } from "../nvue/tree.ts";
import type { Tray } from "../tray.ts";
import { canonicalMac, type World } from "../world.ts";

export const RPCS = [RackManagerService, RackManagerV2Service, NVSwitchManagerService].flatMap((service) =>
  Object.values(service).map(rpcName),
);

type Option = "bmc_mac" | "job_kind" | "rpc" | "times";
type Injectable = Exclude<FaultKind, FaultKind.UNSPECIFIED | FaultKind.UNRECOGNIZED>;

const SWITCH: Option[] = ["bmc_mac", "times"];
const JOB: Option[] = [...SWITCH, "job_kind"];
const CALL: Option[] = [...JOB, "rpc"];
const BMC_REQUEST: Option[] = [...SWITCH, "rpc"];

/** The ways in which each fault can be narrowed. */
const OPTIONS: Record<Injectable, Option[]> = {
  [FaultKind.JOB_FAILS]: JOB,
  [FaultKind.JOB_FAILS_LATE]: JOB,
  [FaultKind.JOB_STUCK]: JOB,
  [FaultKind.JOB_UNKNOWN_STATE]: JOB,
  [FaultKind.RMS_WRONG_VERSION]: JOB,
  [FaultKind.VERSION_OMITTED]: SWITCH,
  [FaultKind.BMC_NEEDS_NEW_NVOS]: ["bmc_mac"],
  [FaultKind.REPLY_LOST]: CALL,
  [FaultKind.REQUEST_LOST]: CALL,
  [FaultKind.REPLY_HANGS]: CALL,
  [FaultKind.CALL_HANGS]: CALL,
  [FaultKind.CALL_SLOW]: CALL,
  [FaultKind.RMS_DOWN]: [],
  [FaultKind.RMS_RESTART]: [],
  [FaultKind.RMS_SHUTTING_DOWN]: [],
  [FaultKind.RMS_NO_CERTIFICATES]: SWITCH,
  [FaultKind.NVOS_UNREACHABLE]: SWITCH,
  [FaultKind.TRAY_DEAD]: ["bmc_mac"],
  [FaultKind.NMXT_DOWN]: SWITCH,
  [FaultKind.RMS_STALE_CERTIFICATE]: SWITCH,
  [FaultKind.NVUE_INVALID]: SWITCH,
  [FaultKind.NVUE_WARNING]: SWITCH,
  [FaultKind.NVUE_APPLY_FAILS]: SWITCH,
  [FaultKind.NVUE_APPLY_STUCK]: SWITCH,
  [FaultKind.NVUE_POLL_ERROR]: SWITCH,
  [FaultKind.NVUE_POLL_CUT]: SWITCH,
  [FaultKind.NVUE_ACTION_FAILS]: SWITCH,
  [FaultKind.NVUE_SAVE_LOST]: SWITCH,
  [FaultKind.NVUE_OTHER_BUILD]: ["bmc_mac"],
  [FaultKind.NSM_DOWN]: [],
  [FaultKind.NSM_RESTART]: [],
  [FaultKind.NSM_NO_FIRMWARE_MANAGER]: ["times"],
  [FaultKind.NSM_HALF_SAVED_CHAIN]: SWITCH,
  [FaultKind.NSM_WRONG_VERSION]: SWITCH,
  [FaultKind.BMC_DOWN]: [],
  [FaultKind.BMC_DROPS_CONNECTION]: BMC_REQUEST,
  [FaultKind.BMC_HANGS]: BMC_REQUEST,
  [FaultKind.BMC_HTML]: BMC_REQUEST,
  [FaultKind.BMC_HUGE_BODY]: BMC_REQUEST,
  [FaultKind.BMC_ENDLESS_PAGES]: SWITCH,
  [FaultKind.BMC_FOREIGN_LINK]: BMC_REQUEST,
  [FaultKind.BMC_BUSY]: BMC_REQUEST,
  [FaultKind.BMC_STRAY_401]: BMC_REQUEST,
  [FaultKind.BMC_NOT_A_SWITCH]: SWITCH,
  [FaultKind.BMC_SERIAL_NA]: SWITCH,
  [FaultKind.BMC_SERIAL_ON_CHASSIS]: ["bmc_mac"],
  [FaultKind.BMC_HEALTH_CRITICAL]: SWITCH,
  [FaultKind.BMC_REPLY_CUT]: BMC_REQUEST,
  [FaultKind.BMC_REPLY_HANGS]: BMC_REQUEST,
  [FaultKind.BMC_RESOURCE_FAILS]: SWITCH,
  [FaultKind.BMC_REFUSES_PASSWORD]: SWITCH,
  [FaultKind.BMC_TASK]: BMC_REQUEST,
  [FaultKind.BMC_PASSWORD_CHANGE_REQUIRED]: ["bmc_mac"],
};

export function knownName(name: string, known: string[], field: string): string {
  const found = known.find((candidate) => candidate.toLowerCase() === name.toLowerCase());
  if (!found) throw invalid(`${field}: "${name}" is not one of ${known.join(", ")}`);
  return found;
}

function mac(text: string, field: string): string {
  const canonical = canonicalMac(text);
  if (!canonical) throw invalid(`${field}: "${text}" is not a MAC address`);
  return canonical;
}

export function findTray(world: World, bmcMac: string): Tray {
  const tray = world.byBmcMac.get(mac(bmcMac, "bmc_mac"));
  if (!tray) throw new RpcError(status.NOT_FOUND, `no simulated switch has the BMC MAC ${bmcMac}`);
  return tray;
}

export function checkedIp(text: string, field: string): string {
  if (!isIP(text)) throw invalid(`${field}: "${text}" is not an IP address`);
  return text;
}

export function checkedPatch(json: string): Tree {
  let patch: unknown;
  try {
    patch = JSON.parse(json);
  } catch {
    throw invalid("config_json: is not JSON");
  }
  const refusal = whyRefused(patch);
  if (refusal) throw invalid(`config_json: ${refusal}`);
  return patch as Tree;
}

export function checkedApi(address: string): string {
  if (!/^(127(\.\d{1,3}){3}|localhost|\[::1\]):\d{1,5}$/.test(address)) {
    throw invalid(`dhcp_api: "${address}" is not a loopback address with a port`);
  }
  return address;
}

export function checkedSpec(spec: SwitchSpec, index: number): SwitchSpec {
  const entry = `switches[${index}]`;
  const bmcMac = mac(spec.bmcMac, `${entry}.bmc_mac`);
  checkedIp(spec.bmcIp, `${entry}.bmc_ip`);
  if (spec.nvosIp) checkedIp(spec.nvosIp, `${entry}.nvos_ip`);
  return { ...spec, bmcMac, nvosMac: spec.nvosMac && mac(spec.nvosMac, `${entry}.nvos_mac`) };
}

export function checkedFault(world: World, request: InjectFaultRequest): InjectFaultRequest {
  const { kind, bmcMac, jobKind, rpc, times, message } = request;
  const options = OPTIONS[kind as Injectable] as Option[] | undefined;
  if (!options) throw invalid("kind: name the fault to inject");
  const given = { bmc_mac: bmcMac, job_kind: jobKind !== JobKind.UNSPECIFIED, rpc, times };
  for (const [option, value] of Object.entries(given)) {
    if (value && !options.includes(option as Option)) throw invalid(`${option}: does not apply to ${kind}`);
  }
  if (jobKind === JobKind.BMC_TASK || jobKind === JobKind.NVUE_APPLY)
    throw invalid(`job_kind: no fault selects ${jobKind}`);
  if (kind === FaultKind.BMC_FOREIGN_LINK && message && !/^127(\.\d{1,3}){3}(:\d{1,5})?$/.test(message)) {
    throw invalid(`message: "${message}" is not a 127.x address with an optional port`);
  }
  if (kind === FaultKind.BMC_RESOURCE_FAILS && !failingResource(message)) {
    throw invalid(`message: "${message}" is not an error status and a resource, such as "503 Chassis/CPLD_0"`);
  }
  return {
    ...request,
    bmcMac: bmcMac && findTray(world, bmcMac).spec.bmcMac,
    rpc: rpc && knownName(rpc, options === BMC_REQUEST ? BMC_CALLS : RPCS, "rpc"),
    times: kind === FaultKind.BMC_STRAY_401 ? times || 1 : times,
  };
}
