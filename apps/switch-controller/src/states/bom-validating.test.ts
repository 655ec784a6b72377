import { BRING_UP } from "@signalbox/model";
import { expect } from "vitest";
import { scenarios, TRAY } from "../scenario.fixture.ts";

const allowing = (lists) => ({ allowedHardware: (profileId) => (profileId === "NVL72" ? lists : undefined) });
const finding = (message: string) => ({ step: "BomValidating", message: expect.stringContaining(message) });

scenarios(
  { state: BRING_UP.BomValidating, tray: TRAY, phase: "Provisioned" },
  {
    "S29 the expected tray is Ready, whatever the letter case": {
      given: { expected: { serialNumber: "serial-1" }, policy: allowing({ allowed_models: ["other", "n5110"] }) },
      ends: "Ready",
      record: { findings: [], phase: "Running" },
    },
    "X11 another serial number is a finding, beside those of Validating": {
      given: { expected: { serialNumber: "SERIAL-2" }, record: { findings: [{ step: "Validating" }] } },
      ends: "Ready",
      record: { findings: [{ step: "Validating" }, finding("SERIAL-1, but SERIAL-2 is expected")] },
    },
    "X11 a model and a part number that the profile does not allow": {
      given: { policy: allowing({ allowed_models: ["N5200"], allowed_part_numbers: ["920-2"] }) },
      record: { findings: [finding("model is N5110"), finding("part number is 920-1")] },
    },
    "X11 a model that could not be read does not pass an allow-list": {
      given: { record: { tray: null }, policy: allowing({ allowed_models: ["N5110"] }) },
      record: { findings: [finding("model is not known")] },
    },
    "X11 an enforced finding is an Error, from which Resume reads the tray again": {
      given: { expected: { serialNumber: "SERIAL-2" }, policy: { enforcesChecks: true } },
      ends: "Error",
      record: { failure: { step: "BomValidating" }, bringUpFailure: { step: "Validating" } },
    },
  },
);
