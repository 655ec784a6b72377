import type { JobStep, SwitchState } from "./switch-state.ts";

export function disableMtlsState(job: JobStep): SwitchState {
  return { state: "configuring", config_state: { DisableMtls: { disable_mtls: job } } };
}

export function configureCertificateState(job: JobStep): SwitchState {
  return { state: "configuring", config_state: { ConfigureCertificate: { configure_certificate: job } } };
}

/** The steps of bring-up in their order, each with the state in which it starts, and to which Resume returns. */
export const BRING_UP = {
  Initializing: { state: "initializing", initializing_state: "WaitForOsMachineInterface" },
  DisableMtls: disableMtlsState("Start"),
  ConfigureCertificate: configureCertificateState("Start"),
  RotateOsPassword: { state: "configuring", config_state: "RotateOsPassword" },
  FetchInfo: { state: "fetchinfo" },
  Validating: { state: "validating", validating_state: "ValidationComplete" },
  BomValidating: { state: "bomvalidating", bom_validating_state: "BomValidationComplete" },
} as const satisfies Record<string, SwitchState>;

export type BringUpStep = keyof typeof BRING_UP;
