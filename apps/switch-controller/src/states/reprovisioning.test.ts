import { ACTIVITIES } from "@signalbox/model";
import { describe } from "vitest";
import { scenarios } from "../scenario.fixture.ts";

const FIRMWARE = "WaitingForRackFirmwareUpgrade";
const NVOS = "WaitingForNVOSUpgrade";
const FABRIC = "WaitingForNMXCConfigure";

const REQUESTED_AT = "2026-03-04T05:00:00Z";
const BARE = { requested_at: REQUESTED_AT, initiator: "rack-1" };
const REQUEST = { ...BARE, cycle_id: "c2", continue_after_firmware_upgrade: true, activities: ACTIVITIES };
const following = (request) => ({ reprovisioning: request, reprovisioningRequested: request });
const at = (reprovisioning_state: string) => ({
  state: { state: "reprovisioning", reprovisioning_state },
  ...following(REQUEST),
});

const update = (status, rest = {}) => ({ task_id: "job-7", status, cycle_id: "c2", ended_at: null, ...rest });
const FAILED = update({ failed: { cause: "bad image" } });
const fabric = (rest = {}) => ({ fabricManagerStatus: { fabric_manager_state: "not_ok", cycle_id: "c2", ...rest } });
const RUNNING = { fabric_manager_state: "ok", addition_info: "CONTROL_PLANE_STATE_CONFIGURED" };
const RACK_IN_ERROR = { rack: { isInError: true } };

const CLEARED = following(null);
const READY = { ends: "Ready", record: CLEARED };
const fails = (step: string, cause: string) => ({ ends: "Error", record: { ...CLEARED, failure: { step, cause } } });

describe.each([FIRMWARE, NVOS, FABRIC])("any wait: %s", (wait) => {
  const newer = { ...REQUEST, cycle_id: "c3" };
  scenarios(at(wait), {
    "S49 a rack in Error releases the switch": { given: RACK_IN_ERROR, ...READY },
    "S57 while the request stands, the switch waits": { ends: "wait", calls: [], record: following(REQUEST) },
    "S57 a cleared request releases the switch": { given: { record: { reprovisioningRequested: null } }, ...READY },
    "X22 the request of the next cycle is not cleared by this one": {
      given: { record: { reprovisioningRequested: newer } },
      ends: "Ready",
      record: { reprovisioningRequested: newer },
    },
  });
});

describe(FIRMWARE, () => {
  const ends = `ReProvisioning/${NVOS}`;
  const uncounted = (started_at: string) => ({
    record: { ...following(BARE), firmwareUpgradeStatus: update("completed", { cycle_id: undefined, started_at }) },
  });
  scenarios(at(FIRMWARE), {
    "S50 completed": { given: { record: { firmwareUpgradeStatus: update("completed") } }, ends },
    "S50 in progress": { given: { record: { firmwareUpgradeStatus: update("inprogress") } }, ends: "wait" },
    "S50 X21 a request with neither flag nor activities goes on": { given: uncounted(REQUESTED_AT), ends },
    "S50 without a cycle id, a status from before the request is stale": {
      given: uncounted("2026-03-04T04:59:59Z"),
      ends: "wait",
    },
    "S51 completed, and the request goes no further": {
      given: {
        record: {
          ...following({ ...REQUEST, continue_after_firmware_upgrade: false, activities: undefined }),
          firmwareUpgradeStatus: update("completed"),
        },
      },
      ...READY,
    },
    "S52 failed": { given: { record: { firmwareUpgradeStatus: FAILED } }, ...fails("FirmwareUpgrade", "bad image") },
    "X21 a wait that is not the switch's own is left at once": {
      given: { record: following({ ...REQUEST, activities: ["NvosUpdate"] }) },
      ends,
    },
    "X22 the failure of another cycle counts for nothing": {
      given: { record: { firmwareUpgradeStatus: { ...FAILED, cycle_id: "c1" } } },
      ends: "wait",
    },
    "X22 its own failure is not hidden by a rack that failed first and cleared the request": {
      given: { ...RACK_IN_ERROR, record: { firmwareUpgradeStatus: FAILED, reprovisioningRequested: null } },
      ...fails("FirmwareUpgrade", "bad image"),
    },
  });
});

describe(NVOS, () => {
  const ends = `ReProvisioning/${FABRIC}`;
  scenarios(at(NVOS), {
    "S53 completed": { given: { record: { nvosUpdateStatus: update("completed") } }, ends },
    "S54 failed": { given: { record: { nvosUpdateStatus: FAILED } }, ...fails("NvosUpdate", "bad image") },
    "X21 not its own": { given: { record: following({ ...REQUEST, activities: ["ConfigureNmxCluster"] }) }, ends },
  });
});

describe(FABRIC, () => {
  const primary = (status) => ({ record: { isPrimary: true, ...fabric(status) } });
  scenarios(at(FABRIC), {
    "S55 the fabric manager runs": { given: primary(RUNNING), ...READY },
    "S55 ok is not yet running": { given: primary({ fabric_manager_state: "ok" }), ends: "wait" },
    "S56 an error": { given: primary({ error_message: "no quorum" }), ...fails("ConfigureNmxCluster", "no quorum") },
    "X21 not its own": { given: { record: following({ ...REQUEST, activities: ["NvosUpdate"] }) }, ...READY },
    "X22 the primary also waits for its telemetry certificate": {
      given: primary({ ...RUNNING, awaiting_certificate: true }),
      ends: "wait",
      says: "telemetry certificate",
    },
    "X22 any other switch leaves on a status without an error": { given: { record: fabric() }, ...READY },
    "X22 the status of another cycle counts for nothing": {
      given: primary({ ...RUNNING, cycle_id: "c1" }),
      ends: "wait",
    },
  });
});
