// The simulator's faults and jobs, under the names that people type.
import { FaultKind, JobKind } from "@signalbox/proto/simulator";

type FaultName = Exclude<keyof typeof FaultKind, "UNSPECIFIED" | "UNRECOGNIZED">;

const EFFECTS: Record<FaultName, string> = {
  JOB_FAILS: "a job fails, and changes nothing",
  JOB_FAILS_LATE: "an RMS job does its work, and then fails",
  JOB_STUCK: "a job keeps running until the fault is cleared",
  JOB_UNKNOWN_STATE: "a poll reports a state that the protocol does not define",
  RMS_WRONG_VERSION: "a firmware or image job completes, but the old version stays",
  VERSION_OMITTED: "NVUE and RMS give no version for the BMC, or for the component that --message names",
  REPLY_LOST: "a call to RMS or NSM is carried out, but its reply is lost",
  REQUEST_LOST: "a call is lost before it is carried out",
  REPLY_HANGS: "a call is carried out, and answered when the fault is cleared",
  CALL_HANGS: "a call waits until the fault is cleared",
  CALL_SLOW: "a call takes 10 seconds, or as many as --message says",
  RMS_DOWN: "RMS refuses connections; its jobs run on",
  RMS_RESTART: "RMS restarts once, and forgets every job",
  RMS_SHUTTING_DOWN: "RMS refuses new jobs",
  RMS_NO_CERTIFICATES: "RMS has no certificates to install",
  NVOS_UNREACHABLE: "the switch's operating system does not answer",
  TRAY_DEAD: "neither the BMC nor the operating system answers",
  NMXT_DOWN: "a primary's NMX-T refuses connections",
  RMS_STALE_CERTIFICATE: "a certificate job succeeds, and installs the old certificate again",
  NVUE_INVALID: "NVUE rejects a revision as invalid",
  NVUE_WARNING: "NVUE asks whether to go on with a revision",
  NVUE_APPLY_FAILS: "a revision fails, and is rolled back",
  NVUE_APPLY_STUCK: "a revision keeps running until the fault is cleared",
  NVUE_POLL_ERROR: "a poll of a revision gets 500",
  NVUE_POLL_CUT: "a poll of a revision loses its connection",
  NVUE_ACTION_FAILS: "making a tech-support file fails",
  NVUE_SAVE_LOST: "a save is accepted, and saves nothing",
  NVUE_OTHER_BUILD: "NVUE saves by itself, wraps revisions, and has slashes in their ids",
  NSM_DOWN: "NSM refuses connections",
  NSM_RESTART: "NSM restarts once, and forgets its switches and updates",
  BMC_NEEDS_NEW_NVOS: "new BMC firmware is out of the old NVOS's reach, so its job fails",
  NSM_NO_FIRMWARE_MANAGER: "NSM refuses firmware calls",
  NSM_HALF_SAVED_CHAIN: "NSM starts only the first update of a chain, and reports an error",
  NSM_WRONG_VERSION: "an NSM update completes, but the old version stays",
  BMC_DOWN: "every BMC refuses connections",
  BMC_DROPS_CONNECTION: "the BMC cuts the connection when a request arrives",
  BMC_HANGS: "the BMC never answers",
  BMC_HTML: "the BMC answers with a web page",
  BMC_HUGE_BODY: "the BMC answers with 256 MiB of JSON",
  BMC_ENDLESS_PAGES: "every page of a collection names a next one",
  BMC_FOREIGN_LINK: "the BMC's links point at another host",
  BMC_BUSY: "the BMC answers 503",
  BMC_STRAY_401: "the BMC refuses a good login, once",
  BMC_NOT_A_SWITCH: "the BMC lists no NVSwitch chassis",
  BMC_SERIAL_NA: 'the serial number reads "NA", or the message',
  BMC_SERIAL_ON_CHASSIS: "only Chassis_0 has the serial number",
  BMC_HEALTH_CRITICAL: "the BMC reports Critical health",
  BMC_REPLY_CUT: "the BMC performs an action, and cuts the connection before replying",
  BMC_RESOURCE_FAILS: 'one resource of the BMC fails, named in a message such as "503 Chassis/CPLD_0"',
  BMC_REPLY_HANGS: "the BMC performs an action, and replies only when the fault is cleared",
  BMC_REFUSES_PASSWORD: "the BMC refuses a new password, and quotes it",
  BMC_TASK: "the BMC answers an action with a task to poll",
  BMC_PASSWORD_CHANGE_REQUIRED: "the BMC demands a new password",
};

export const FAULTS = new Map<FaultKind, string>(
  Object.entries(EFFECTS).map(([name, effect]) => [FaultKind[name as FaultName], effect]),
);

const JOBS = Object.values(JobKind).filter((kind) => kind !== JobKind.UNSPECIFIED && kind !== JobKind.UNRECOGNIZED);

/** `FAULT_KIND_JOB_FAILS` and `JOB_FAILS` both become `job-fails`. */
export function typedName(kind: string): string {
  return kind
    .trim()
    .replace(/^(FAULT_KIND|JOB_KIND|HEAT|DETECTOR_MODE)_/, "")
    .toLowerCase()
    .replaceAll("_", "-");
}

export function faultKind(text: string): FaultKind {
  const kind = FAULTS.keys().find((each) => typedName(each) === typedName(text));
  if (!kind) throw new Error(`there is no fault ${JSON.stringify(text)}; "sim kinds" lists them`);
  return kind;
}

/** No name means every kind. */
export function jobKind(text: string | undefined): JobKind {
  const kind = text === undefined ? JobKind.UNSPECIFIED : JOBS.find((each) => typedName(each) === typedName(text));
  if (!kind) throw new Error(`there is no job ${JSON.stringify(text)}; the jobs are ${JOBS.map(typedName).join(", ")}`);
  return kind;
}
