// States are held in the very shape that NICo stores and its clients parse, odd capitals included.

import { z } from "zod";
import { type UnrecognizedState, unrecognizedState } from "./unrecognized.ts";

const job = z.union([z.literal("Start"), z.object({ WaitForComplete: z.object({ job_id: z.string() }) })]);

const graceful = z.boolean().default(false);
const operation = z.discriminatedUnion("operation", [
  z.object({ operation: z.literal("poweron") }),
  z.object({ operation: z.literal("poweroff"), graceful }),
  z.object({ operation: z.literal("reset"), graceful }),
  z.object({ operation: z.literal("reconfigurecertificate") }),
]);

const maintenanceRequest = z.object({ requested_at: z.string(), initiator: z.string(), operation });

const DECOMMISSIONING_LABELS = {
  suppressingsiteexplorer: "SuppressingSiteExplorer",
  factoryresetnvos: "FactoryResetNvos",
  waitingfornvosfactoryreset: "WaitingForNvosFactoryReset",
  nvosfactoryresetoutcomeunknown: "NvosFactoryResetOutcomeUnknown",
  suppressingnvosdhcp: "SuppressingNvosDhcp",
  rebootingswitch: "RebootingSwitch",
  waitingfornvosdhcpacknowledgement: "WaitingForNvosDhcpAcknowledgement",
  suppressingbmcdhcp: "SuppressingBmcDhcp",
  factoryresetbmc: "FactoryResetBmc",
  waitingforbmcdhcpacknowledgement: "WaitingForBmcDhcpAcknowledgement",
  deletingmanagedcredentials: "DeletingManagedCredentials",
  decommissioned: "Decommissioned",
} as const;

const decommissioningTag = z.enum(Object.keys(DECOMMISSIONING_LABELS) as (keyof typeof DECOMMISSIONING_LABELS)[]);
const decommissioningState = z.discriminatedUnion("state", [
  z.object({ state: z.literal("waitingfornvosfactoryreset"), job_id: z.string() }),
  z.object({ state: z.literal("nvosfactoryresetoutcomeunknown"), error: z.string() }),
  z.object({ state: decommissioningTag.exclude(["waitingfornvosfactoryreset", "nvosfactoryresetoutcomeunknown"]) }),
]);

const switchState = z.discriminatedUnion("state", [
  z.object({ state: z.literal("created") }),
  z.object({ state: z.literal("initializing"), initializing_state: z.literal("WaitForOsMachineInterface") }),
  z.object({
    state: z.literal("configuring"),
    config_state: z.union([
      z.literal("RotateOsPassword"),
      z.object({ DisableMtls: z.object({ disable_mtls: job }) }),
      z.object({ ConfigureCertificate: z.object({ configure_certificate: job }) }),
    ]),
  }),
  z.object({ state: z.literal("fetchinfo") }),
  z.object({ state: z.literal("validating"), validating_state: z.literal("ValidationComplete") }),
  z.object({ state: z.literal("bomvalidating"), bom_validating_state: z.literal("BomValidationComplete") }),
  z.object({ state: z.literal("ready") }),
  z.object({ state: z.literal("rotatingbmc"), retry_count: z.int().nonnegative().default(0) }),
  z.object({
    state: z.literal("maintenance"),
    operation,
    request: maintenanceRequest.optional(),
    configure_certificate: job.optional(),
  }),
  z.object({
    state: z.literal("reprovisioning"),
    reprovisioning_state: z.enum(["WaitingForRackFirmwareUpgrade", "WaitingForNVOSUpgrade", "WaitingForNMXCConfigure"]),
  }),
  z.object({ state: z.literal("decommissioning"), decommissioning_state: decommissioningState }),
  z.object({ state: z.literal("error"), cause: z.string() }),
  z.object({ state: z.literal("deleting") }),
]);

export type JobStep = z.output<typeof job>;
export type MaintenanceOperation = z.output<typeof operation>;
export type MaintenanceRequest = z.output<typeof maintenanceRequest>;
export type SwitchState = z.output<typeof switchState> | UnrecognizedState;
export type SwitchStateTag = SwitchState["state"];
export type StateOf<Tag extends SwitchStateTag> = Extract<SwitchState, { state: Tag }>;

export const SWITCH_STATE_TAGS: readonly SwitchStateTag[] = switchState.options.map(({ shape }) => shape.state.value);

/** Reads stored JSON, older spellings included. The result serialises to today's spelling and key order. */
export function parseSwitchState(json: unknown): SwitchState {
  const { data: state } = switchState.safeParse(json);
  if (!state) return unrecognizedState(json);
  if (state.state === "maintenance" && state.operation.operation === "reconfigurecertificate") {
    state.configure_certificate ??= "Start";
  }
  return state;
}

function jobLabel(step: JobStep): string {
  return step === "Start" ? "Start" : "WaitForComplete";
}

const MAINTENANCE_LABELS = {
  poweron: "PowerOn",
  poweroff: "PowerOff",
  reset: "Reset",
  reconfigurecertificate: "ReconfigureCertificate",
} as const;

export function maintenanceStepName({ operation }: MaintenanceOperation): string {
  return MAINTENANCE_LABELS[operation];
}

/** The name of a state for people and for the table of edges, such as `Configuring/DisableMtls/Start`. */
export function switchStateLabel(state: SwitchState): string {
  switch (state.state) {
    case "created":
      return "Created";
    case "initializing":
      return `Initializing/${state.initializing_state}`;
    case "configuring": {
      const step = state.config_state;
      if (step === "RotateOsPassword") return "Configuring/RotateOsPassword";
      return "DisableMtls" in step
        ? `Configuring/DisableMtls/${jobLabel(step.DisableMtls.disable_mtls)}`
        : `Configuring/ConfigureCertificate/${jobLabel(step.ConfigureCertificate.configure_certificate)}`;
    }
    case "fetchinfo":
      return "FetchInfo";
    case "validating":
      return `Validating/${state.validating_state}`;
    case "bomvalidating":
      return `BomValidating/${state.bom_validating_state}`;
    case "ready":
      return "Ready";
    case "rotatingbmc":
      return "RotatingBmc";
    case "maintenance":
      return state.operation.operation === "reconfigurecertificate"
        ? `Maintenance/ReconfigureCertificate/${jobLabel(state.configure_certificate ?? "Start")}`
        : `Maintenance/${maintenanceStepName(state.operation)}`;
    case "reprovisioning":
      return `ReProvisioning/${state.reprovisioning_state}`;
    case "decommissioning":
      return `Decommissioning/${DECOMMISSIONING_LABELS[state.decommissioning_state.state]}`;
    case "error":
      return "Error";
    case "deleting":
      return "Deleting";
    case "unrecognized":
      return "Unrecognized";
  }
}

export function isDecommissioned(state: SwitchState): boolean {
  return state.state === "decommissioning" && state.decommissioning_state.state === "decommissioned";
}

/** The job that the state waits for, if it waits for one. */
export function awaitedJobId(state: SwitchState): string | undefined {
  const idOf = (step: JobStep = "Start"): string | undefined =>
    step === "Start" ? undefined : step.WaitForComplete.job_id;
  if (state.state === "maintenance") return idOf(state.configure_certificate);
  if (state.state === "decommissioning" && "job_id" in state.decommissioning_state) {
    return state.decommissioning_state.job_id;
  }
  if (state.state !== "configuring" || state.config_state === "RotateOsPassword") return undefined;
  const step = state.config_state;
  return idOf("DisableMtls" in step ? step.DisableMtls.disable_mtls : step.ConfigureCertificate.configure_certificate);
}

const MINUTE_MS = 60_000;

/** How long a switch may stay in a state before it is overdue. States of rest have no limit. */
export function switchSlaMs(state: SwitchState): number | undefined {
  if (state.state === "ready" || state.state === "error" || state.state === "unrecognized") return undefined;
  if (state.state === "rotatingbmc") return 15 * MINUTE_MS;
  if (state.state !== "decommissioning") return 5 * MINUTE_MS;
  const step = state.decommissioning_state.state;
  if (step === "decommissioned") return undefined;
  return (step.startsWith("waitingfor") ? 15 : 5) * MINUTE_MS;
}
