// Like a switch's, a rack's state is held in the shape that NICo stores and its clients parse.

import { z } from "zod";
import { type UnrecognizedState, unrecognizedState } from "./unrecognized.ts";

const updateStep = z.enum(["Start", "WaitForComplete"]);
const job = z.object({ job_id: z.string() });
const fabricStep = z.union([
  z.literal("Start"),
  z.object({ WaitForSwitchCertificateJob: job }),
  z.object({ WaitForScaleUpFabricManagerJob: job }),
  z.object({ WaitForPrimarySwitchCertificateJob: job }),
]);
const retiredFabricStep = z.union([
  z.enum(["DisableScaleUpFabricState", "ConfigureScaleUpFabricManager", "WaitForFabricStatus"]),
  z.object({ ConfigureCertificates: z.unknown().refine((value) => value !== undefined) }),
]);

const maintenanceState = z.union([
  z.literal("Completed"),
  z.object({ FirmwareUpgrade: z.object({ rack_firmware_upgrade: updateStep }) }),
  z.object({ NVOSUpdate: z.object({ nvos_update: updateStep }) }),
  z.object({ ConfigureNmxCluster: z.object({ configure_nmx_cluster: z.union([fabricStep, retiredFabricStep]) }) }),
]);

const certificateFailure = z.object({
  job_id: z.string().nullable(),
  node_failures: z.array(
    z.object({
      node_id: z.string(),
      job_id: z.string().nullable(),
      error_code: z.int().nullable(),
      message: z.string(),
    }),
  ),
});

const rackState = z.discriminatedUnion("state", [
  z.object({ state: z.literal("created") }),
  z.object({ state: z.literal("discovering") }),
  z.object({ state: z.literal("maintenance"), maintenance_state: maintenanceState }),
  z.object({ state: z.literal("validating"), validating_state: z.literal("Pending") }),
  z.object({ state: z.literal("ready") }),
  z.object({
    state: z.literal("error"),
    cause: z.string(),
    recovery_policy: z.enum(["components_ready", "maintenance_request_required"]).default("components_ready"),
    certificate_failure: certificateFailure.optional(),
  }),
  z.object({ state: z.literal("deleting") }),
]);

export type UpdateStep = z.output<typeof updateStep>;
export type FabricStep = z.output<typeof fabricStep>;
export type CertificateFailure = z.output<typeof certificateFailure>;
export type RackMaintenanceState = z.output<typeof maintenanceState>;
export type RackState = z.output<typeof rackState> | UnrecognizedState;
export type RackStateOf<Tag extends RackState["state"]> = Extract<RackState, { state: Tag }>;

export const RACK_STATE_TAGS: readonly RackState["state"][] = rackState.options.map(({ shape }) => shape.state.value);

const OLDER_TAGS: Record<string, string> = { expected: "created", unknown: "created", validation: "validating" };

/** Reads stored JSON, older spellings included. */
export function parseRackState(json: unknown): RackState {
  const stored = Object(json) as Record<string, string>;
  const { data: state } = rackState.safeParse({
    maintenance_state: stored.rack_maintenance,
    validating_state: stored.rack_validation,
    ...stored,
    state: OLDER_TAGS[stored.state ?? ""] ?? stored.state,
  });
  return state ?? unrecognizedState(json);
}

export function isFabricStep(step: unknown): step is FabricStep {
  return fabricStep.safeParse(step).success;
}

/** Such as `FirmwareUpgrade/Start`. */
export function maintenanceLabel(step: RackMaintenanceState): string {
  if (step === "Completed") return step;
  if ("FirmwareUpgrade" in step) return `FirmwareUpgrade/${step.FirmwareUpgrade.rack_firmware_upgrade}`;
  if ("NVOSUpdate" in step) return `NVOSUpdate/${step.NVOSUpdate.nvos_update}`;
  const fabric = step.ConfigureNmxCluster.configure_nmx_cluster;
  if (!isFabricStep(fabric)) return "ConfigureNmxCluster/Retired";
  return `ConfigureNmxCluster/${fabric === "Start" ? fabric : Object.keys(fabric)[0]}`;
}

export function rackStateLabel(state: RackState): string {
  const name = `${state.state[0]?.toUpperCase()}${state.state.slice(1)}`;
  return state.state === "maintenance" ? `${name}/${maintenanceLabel(state.maintenance_state)}` : name;
}

export function firmwareState(step: UpdateStep): RackState {
  return { state: "maintenance", maintenance_state: { FirmwareUpgrade: { rack_firmware_upgrade: step } } };
}

export function nvosState(step: UpdateStep): RackState {
  return { state: "maintenance", maintenance_state: { NVOSUpdate: { nvos_update: step } } };
}

export function fabricState(step: FabricStep): RackState {
  return { state: "maintenance", maintenance_state: { ConfigureNmxCluster: { configure_nmx_cluster: step } } };
}
