import { BRING_UP, UNREAD_SWITCH } from "@signalbox/model";
import { describe, expect, test } from "vitest";
import { aSwitch, NOW, PRIMARY_MAC, scenarios, settle, tray } from "../scenario.fixture.ts";

const BOUND = { certificate: "rms-cert", caCertificate: "rms-ca" };
const USUAL = { nvue_api: BOUND, scale_up_fabric_telemetry_interface: BOUND };
const read = (bindings = {}, isClusterEnabled = false) => ({
  readService: { kind: "read", reading: { bindings: { ...USUAL, ...bindings }, isClusterEnabled } },
});
const unread = (kind: string) => ({ readService: { kind, why: "it said no" } });
const expected = { serialNumber: "SERIAL-1", nvosMacs: [PRIMARY_MAC], adoption: { requestedAt: "then" } };
const given = { expected, policy: { bindsMtls: true } };
const ago = (minutes: number) => new Date(NOW.getTime() - minutes * 60_000).toISOString();
const adopted = (rest = {}) => ({ ...UNREAD_SWITCH, readAt: ago(1), newsAt: ago(1), ...rest });
const finds = (problem: string, text: string) => ({
  ends: "FetchInfo",
  record: { adoption: { problem }, findings: [{ step: "Adoption", message: expect.stringContaining(text) }] },
});

test("X41 a switch becomes Ready with no call that changes it, even where a failed check is enforced", () => {
  const facts = aSwitch({
    expected,
    policy: { enforcesChecks: true },
    record: { state: { state: "created" }, phase: "Pending" },
  });
  const { passes, record } = settle(facts, { ...read(), ...tray({ health: "Critical" }) });
  expect(passes.flatMap(({ calls }) => calls)).toEqual(["seedLogin", "readService", "getPlacement", "inspectBmc"]);
  expect([...new Set(passes.map(({ record }) => record.phase))]).toEqual(["Pending", "Running"]);
  expect(record).toMatchObject({ state: { state: "ready" }, slotNumber: 3, findings: [{ step: "Validating" }] });
});

describe("in Initializing", () => {
  scenarios(
    { state: BRING_UP.Initializing, adoption: UNREAD_SWITCH },
    {
      "X41 a binding without a CA is no mTLS": {
        given,
        replies: read({ nvue_api: { ...BOUND, caCertificate: null } }),
        ...finds("certificateMissing", "not bound for nvue_api"),
      },
      "X41 a binding that NVUE does not show is unknown, and not bound": {
        given,
        replies: read({ scale_up_fabric_manager: BOUND }, true),
        ...finds("unconfirmed", "the binding of scale_up_fabric_telemetry"),
      },
      "X41 a backend that binds nothing asks for no binding": {
        given: { expected },
        replies: read({ nvue_api: { certificate: null, caCertificate: null } }),
        record: { findings: [] },
      },
      "X41 silence is a finding": { given, replies: unread("silent"), ...finds("unconfirmed", "it said no") },
      "X41 filler for a serial number verifies nothing": {
        given: { ...given, expected: { ...expected, serialNumber: "0000000000" } },
        replies: read(),
        ...finds(null, "no serial number"),
      },
      "X41 another tray's NVOS is not adopted": {
        given,
        replies: unread("another"),
        ends: "wait",
        says: "not adopted",
      },
      "X41 another serial number is not adopted, and NVOS is not asked": {
        given: { expected: { ...expected, serialNumber: "SERIAL-2" } },
        ends: "wait",
        calls: [],
      },
      "X41 an adoption that was withdrawn becomes a bring-up": {
        ends: "Configuring/DisableMtls/Start",
        record: { adoption: null },
      },
    },
  );
});

describe("in a bring-up that an adoption overtakes", () => {
  const attempts = { failed: 0, lost: 0, unknown: 0, firstLogin: { passwordPath: "new", isJobDue: true } };
  const givesWay = { ends: "Initializing/WaitForOsMachineInterface", calls: [] };
  scenarios(
    { state: BRING_UP.DisableMtls },
    {
      "X41 mTLS stays if its removal has not been sent": { given, ...givesWay },
      "X41 so does the password": { given: { ...given, record: { attempts } }, ...givesWay },
      "X41 a request that may have been sent is followed": {
        given: { ...given, record: { callKey: "sent" } },
        ends: "Configuring/DisableMtls/WaitForComplete",
      },
    },
  );
});

describe("at rest", () => {
  const findings = [{ step: "Adoption", message: "earlier" }];
  const renewing = { state: "maintenance", operation: { operation: "reconfigurecertificate" } };
  scenarios(
    {},
    {
      "X41 without a finding nothing is read": {
        given: { record: { adoption: adopted({ readAt: ago(600) }) } },
        ends: "idle",
        calls: [],
      },
      "X41 a refused login waits an hour, and its finding stays": {
        given: { record: { adoption: adopted({ problem: "nvosLoginRefused" }), findings, slaEndsAt: null } },
        calls: [],
        dueInMs: 59 * 60_000,
        record: { findings },
      },
      "X41 silence is asked again sooner, and the same answer is no news to the rack": {
        given: { record: { adoption: adopted({ problem: "unconfirmed", failures: 1 }), findings } },
        replies: unread("silent"),
        record: { adoption: { failures: 2, readAt: ago(0), newsAt: ago(1) } },
      },
      "X41 a reading that is asked for ends a finding": {
        given: { record: { adoption: adopted({ problem: "nvosLoginRefused", readAt: null }), findings } },
        replies: read(),
        record: { findings: [], adoption: { problem: null, newsAt: ago(0) } },
      },
      "X41 a certificate waits until the rack knows its primary": {
        given: { record: { state: renewing, adoption: adopted() } },
        ends: "wait",
        calls: [],
        says: "which switch is the primary",
      },
    },
  );
});
