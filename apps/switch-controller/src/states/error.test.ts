import { BRING_UP } from "@signalbox/model";
import { NOW, scenarios } from "../scenario.fixture.ts";
import { requestFor } from "./maintenance.fixture.ts";

const resumeRequested = { started: false };
const failure = { step: "Reset", cause: "it broke" };

const resumes = (step: string) => ({
  given: { record: { resumeRequested, bringUpFailure: { step, cause: "it broke" } } },
  record: { state: BRING_UP[step], failure: null, bringUpFailure: null },
  operations: [{ slot: "resume", state: "running" }],
});

scenarios(
  { state: { state: "error", cause: "it broke" }, phase: "Failed", failure },
  {
    "S37 deletion comes before any request": {
      given: { record: { deleted: NOW, maintenanceRequested: requestFor("restart"), resumeRequested } },
      ends: "Deleting",
    },
    "S38 a power request": {
      given: { record: { maintenanceRequested: requestFor("restart") } },
      ends: "Maintenance/Reset",
      record: { phase: "Failed", failure },
    },
    "S38 a certificate request": {
      given: { record: { maintenanceRequested: requestFor("certificate") } },
      ends: "Maintenance/ReconfigureCertificate/Start",
    },
    "P04 P10 nothing leaves Error unasked": {
      given: { policy: { attempts: 5 } },
      ends: "idle",
      calls: [],
      dueInMs: null,
    },
    "S38 requests to decommission or reprovision are not taken up": {
      given: { record: { decommissionRequested: true, reprovisioningRequested: { initiator: "rack-1" } } },
      ends: "idle",
    },
    "X05 Resume after failed maintenance leads to Ready": {
      given: { record: { resumeRequested } },
      ends: "Ready",
      record: { phase: "Running", failure: null, resumeRequested: null },
      operations: [{ slot: "resume", state: "succeeded" }],
    },
    "X05 Resume returns to Validating": resumes("Validating"),
    "X05 Resume returns to Initializing": resumes("Initializing"),
    "X05 Resume returns to DisableMtls": resumes("DisableMtls"),
    "X05 Resume returns to ConfigureCertificate": resumes("ConfigureCertificate"),
    "X05 Resume returns to RotateOsPassword": resumes("RotateOsPassword"),
  },
);
