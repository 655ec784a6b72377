import { NOW, scenarios } from "../scenario.fixture.ts";
import { requestFor, running } from "./maintenance.fixture.ts";

const asked = (kind: string, record = {}) => ({ record: { maintenanceRequested: requestFor(kind), ...record } });
const CLAIMED = { claim: [{ code: "claimed", message: "the switch is claimed by op-1" }] };
const operations = [{ slot: "maintenance", state: "running" }];

scenarios(
  { state: { state: "ready" } },
  {
    "S30 deletion comes before any request": {
      given: asked("restart", { deleted: NOW, decommissionRequested: true }),
      ends: "Deleting",
    },
    "S31 decommissioning comes before maintenance, and resets its flag": {
      given: asked("restart", { decommissionRequested: true }),
      ends: "Decommissioning/SuppressingSiteExplorer",
      record: { decommissionRequested: false },
      operations: [{ slot: "decommission", state: "running" }],
    },
    "S32 maintenance comes before reprovisioning": {
      given: asked("restart", { reprovisioningRequested: { initiator: "rack-1" } }),
      ends: "Maintenance/Reset",
    },
    "X30 maintenance waits in Ready while another operation claims the switch": {
      given: asked("restart"),
      replies: CLAIMED,
      ends: "wait",
      says: "claimed by op-1",
      operations: [],
    },
    "X31 the rack goes first when it has the claim": {
      given: asked("restart", { reprovisioningRequested: { initiator: "rack-1" } }),
      replies: CLAIMED,
      ends: "ReProvisioning/WaitingForRackFirmwareUpgrade",
    },
    "X30 decommissioning waits for the claim too": {
      given: { record: { decommissionRequested: true } },
      replies: CLAIMED,
      ends: "wait",
      record: { decommissionRequested: true },
    },
    "S32 power-on": { given: asked("power-on"), ends: "Maintenance/PowerOn", operations },
    "S32 power-off": { given: asked("power-off"), ends: "Maintenance/PowerOff", operations },
    "S32 the request is copied into the state, stays set, and leaves the phase alone": {
      given: asked("restart"),
      ends: "Maintenance/Reset",
      calls: ["claim"],
      record: { ...running("restart"), phase: "Running" },
    },
    "S33 a certificate, without DisableMtls": {
      given: asked("certificate"),
      ends: "Maintenance/ReconfigureCertificate/Start",
      operations,
    },
    "S34 a rack's request, which stays set": {
      given: { record: { reprovisioningRequested: { initiator: "rack-1" } } },
      ends: "ReProvisioning/WaitingForRackFirmwareUpgrade",
      record: { reprovisioningRequested: { initiator: "rack-1" }, phase: "Running" },
    },
    "S35 anyone else's request is an Error, and is cleared": {
      given: { record: { reprovisioningRequested: { initiator: "ops" } } },
      ends: "Error",
      says: "from ops",
      record: { reprovisioningRequested: null },
    },
    "S36 X12 with nothing requested there is no call and no timer": { ends: "idle", calls: [], dueInMs: null },
    "S75 Deleting removes the record, and leaves the device alone": {
      given: { record: { state: { state: "deleting" } } },
      ends: "remove",
      record: "removed",
      calls: [],
    },
  },
);
