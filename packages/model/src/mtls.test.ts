import { expect, test } from "vitest";
import { servicesForSwitch } from "./mtls.ts";

const NVUE = "nvue_api";
const TELEMETRY = "scale_up_fabric_telemetry";
const MANAGER = "scale_up_fabric_manager";
const INTERFACE = "scale_up_fabric_telemetry_interface";

test.each([
  { setting: [], primary: [NVUE, TELEMETRY, MANAGER, INTERFACE], other: [NVUE, INTERFACE] },
  { setting: [MANAGER, NVUE], primary: [MANAGER, NVUE], other: [NVUE] },
  { setting: [MANAGER, TELEMETRY], primary: [MANAGER, TELEMETRY], other: [] },
  { setting: [INTERFACE, INTERFACE], primary: [INTERFACE], other: [INTERFACE] },
])("the services for the setting $setting", ({ setting, primary, other }) => {
  expect(servicesForSwitch(setting, true)).toEqual(primary);
  expect(servicesForSwitch(setting, false)).toEqual(other);
});
