import { expect, test } from "vitest";
import { rackMetricLabels, switchMetricLabels } from "./metric-labels.ts";
import { fabricState, firmwareState, nvosState } from "./rack-state.ts";

const certificate = { state: "maintenance", operation: { operation: "reconfigurecertificate" } };

test.each([
  [{ state: "configuring", config_state: "RotateOsPassword" }, ""],
  [{ state: "maintenance", operation: { operation: "poweron" } }, "power_on"],
  [{ state: "maintenance", operation: { operation: "reset", graceful: true } }, "reset"],
  [{ ...certificate, configure_certificate: "Start" }, "reconfigure_certificate"],
  [{ ...certificate, configure_certificate: { WaitForComplete: { job_id: "7" } } }, "reconfigure_certificate_wait"],
  [{ state: "decommissioning", decommissioning_state: { state: "factoryresetnvos" } }, "factory_reset_nvos"],
])("a switch in %j has the substate %j", (state, substate) => {
  expect(switchMetricLabels(state)).toEqual({ state: state.state, substate });
});

test.each([
  [{ state: "ready" }, ""],
  [firmwareState("Start"), "firmware_upgrade"],
  [nvosState("WaitForComplete"), "nvos_update"],
  [fabricState({ WaitForScaleUpFabricManagerJob: { job_id: "7" } }), "configure_nmx_cluster"],
])("a rack in %j has the substate %j", (state, substate) => {
  expect(rackMetricLabels(state)).toEqual({ state: state.state, substate });
});
