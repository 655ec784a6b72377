import { BRING_UP, configureCertificateState, disableMtlsState, MTLS_SERVICES } from "@signalbox/model";
import { describe, expect, test } from "vitest";
import {
  answer,
  aSwitch,
  BMC_MAC,
  JOB,
  job,
  NO_MANAGER,
  NOW,
  ONLY_FABRIC_SERVICES,
  pass,
  scenarios,
  vault,
} from "../scenario.fixture.ts";

const DISABLE = "Configuring/DisableMtls";
const CERTIFICATE = "Configuring/ConfigureCertificate";
const PASSWORD = "Configuring/RotateOsPassword";
const SEED = { path: `switch_nvos/${BMC_MAC}/admin`, sourcePath: "imported/nvos" };
const SERVICES = ["nvue_api", "scale_up_fabric_telemetry_interface"];
const SILENT = new Error("component-manager is not running");
const skipped = (step: string, reason: string) => ({
  skippedSteps: [{ step, reason: expect.stringContaining(reason) }],
});

/** Whether the pass after this answer asks with the same key, and so gets the ledger's record instead of a new call. */
function keepsKey(state, replies) {
  const first = pass(aSwitch({ record: { state } }), replies);
  return pass(first.next).requests.submit.key === first.requests.submit.key;
}

describe(`${DISABLE}/Start`, () => {
  const skips = (reason: string) => ({ ends: `${CERTIFICATE}/Start`, record: skipped("DisableMtls", reason) });
  scenarios(
    { state: BRING_UP.DisableMtls },
    {
      "S07 no rack": { given: { record: { rackId: null } }, calls: [], ...skips("no rack") },
      "S07 no component manager": { given: { policy: NO_MANAGER }, calls: [], ...skips("no component manager") },
      "S07 no service": { given: { policy: ONLY_FABRIC_SERVICES }, calls: [], ...skips("switch_mtls_services") },
      "S08 no BMC MAC": { given: { record: { bmcMac: null } }, ends: "Error", says: "no BMC MAC", calls: [] },
      "S08 X01 a login that cannot be seeded is named": {
        replies: { ...vault("BAD_SOURCE"), ...answer("incomplete", "no NVOS login") },
        ends: "Error",
        says: "no NVOS login",
        record: { bringUpFailure: { step: "DisableMtls" } },
      },
      "X01 a vault that does not answer is a retry, and nothing is submitted": {
        replies: { seedLogin: new Error("credential-vault is not running") },
        ends: "retry",
        calls: ["seedLogin"],
      },
      "S09 an unsupported step is skipped": { replies: answer("unsupported", "NSM cannot"), ...skips("NSM cannot") },
      "S10 an unknown outcome is an Error, however many attempts the site allows": {
        given: { policy: { attempts: 3 } },
        replies: answer("unknown", "deadline exceeded"),
        ends: "Error",
        record: { failure: { step: "DisableMtls", backendMessage: "deadline exceeded" } },
      },
      "S11 the login is seeded, and the job's id is kept": {
        ends: `${DISABLE}/WaitForComplete`,
        calls: ["seedLogin", "submit"],
        requests: { seedLogin: SEED, submit: { action: { kind: "disable-mtls", services: SERVICES } } },
        record: { state: disableMtlsState(JOB), callKey: "sw-1/V1-T1/Configuring/DisableMtls/Start/1" },
      },
      "S11 a rejection is a retry": { replies: answer("rejected", "busy"), ends: "retry", says: "busy" },
      "S11 a call in flight is waited for": { replies: answer("in_flight"), ends: "wait" },
    },
  );

  test("S10 after no answer, or one that is not final, the ledger is asked again with the same key", () => {
    expect(keepsKey(BRING_UP.DisableMtls, { submit: SILENT })).toBe(true);
    expect(keepsKey(BRING_UP.DisableMtls, answer("in_flight"))).toBe(true);
  });

  test("S11 a failure that the ledger has recorded is retried under a new key", () => {
    expect(keepsKey(BRING_UP.DisableMtls, answer("failed"))).toBe(false);
  });
});

describe(`${DISABLE}/WaitForComplete`, () => {
  scenarios(
    { state: disableMtlsState(JOB), callKey: "the-call" },
    {
      "S12 a completed job, with fresh attempts for the next step": {
        given: { record: { attempts: { failed: 1, lost: 0, unknown: 0 } } },
        ends: `${CERTIFICATE}/Start`,
        requests: { getCall: { key: "the-call", switchIds: ["sw-1"] } },
        record: { attempts: { failed: 0 } },
      },
      "S13 X05 a failed job is kept as data": {
        replies: job("failed", "NVUE refused"),
        ends: "Error",
        says: "NVUE refused; no certificate install was attempted",
        record: { failure: { step: "DisableMtls", jobId: "job-7", backendMessage: "NVUE refused" } },
      },
      "S13 a lost job is never run again unasked": {
        given: { policy: { attempts: 3 } },
        replies: job("unknown"),
        ends: "Error",
        says: "job-7 is unknown",
      },
      "S13 no component manager": { given: { policy: NO_MANAGER }, ends: "Error", calls: [] },
      "S14 a running job": { replies: job("running"), ends: "wait", says: "job-7" },
      "X32 an abandoned job is not run again": {
        given: { policy: { attempts: 3 } },
        replies: job("abandoned", "abandoned by ada"),
        ends: "Error",
        says: "abandoned by ada",
      },
      "S14 no answer": { replies: { getCall: SILENT }, ends: "retry", record: { state: disableMtlsState(JOB) } },
      "S14 requests stay pending meanwhile": {
        given: { record: { deleted: NOW } },
        replies: job("running"),
        ends: "wait",
      },
    },
  );
});

describe(`${CERTIFICATE}/Start`, () => {
  const skips = (reason: string) => ({ ends: PASSWORD, record: skipped("ConfigureCertificate", reason) });
  scenarios(
    { state: BRING_UP.ConfigureCertificate },
    {
      "S15 no rack": { given: { record: { rackId: null } }, calls: [], ...skips("no rack") },
      "S15 no component manager": { given: { policy: NO_MANAGER }, calls: [], ...skips("no component manager") },
      "S15 no service": { given: { policy: ONLY_FABRIC_SERVICES }, calls: [], ...skips("switch_mtls_services") },
      "S16 no BMC MAC": { given: { record: { bmcMac: null } }, ends: "Error", says: "no BMC MAC", calls: [] },
      "S16 X01 a missing address is named": {
        replies: answer("incomplete", "no NVOS address"),
        ends: "Error",
        says: "no NVOS address",
        record: { bringUpFailure: { step: "ConfigureCertificate" } },
      },
      "S17 the login is seeded, and the job's id is kept": {
        ends: `${CERTIFICATE}/WaitForComplete`,
        calls: ["seedLogin", "submit"],
        requests: { submit: { action: { kind: "certificate", services: SERVICES } } },
        record: { state: configureCertificateState(JOB) },
      },
      "S17 a primary gets the fabric's services too": {
        given: { record: { isPrimary: true } },
        requests: { submit: { action: { services: MTLS_SERVICES } } },
      },
      "S18 a rejection": { replies: answer("rejected", "busy"), ends: "retry", says: "busy" },
      "S18 an unknown outcome": { replies: answer("unknown", "reset"), ends: "retry", says: "reset" },
      "X02 a backend without certificates": { replies: answer("unsupported", "NSM cannot"), ...skips("NSM cannot") },
    },
  );

  test("S18 only a final answer leads to a new key", () => {
    const replies = [answer("unknown"), answer("failed"), answer("in_flight"), { submit: SILENT }];
    expect(replies.map((reply) => keepsKey(BRING_UP.ConfigureCertificate, reply))).toEqual([false, false, true, true]);
  });
});

describe(`${CERTIFICATE}/WaitForComplete`, () => {
  scenarios(
    { state: configureCertificateState(JOB) },
    {
      "S19 a failed job": {
        replies: job("failed", "store is full"),
        ends: "Error",
        says: "store is full; mTLS is not restored",
        record: { bringUpFailure: { step: "ConfigureCertificate", jobId: "job-7", backendMessage: "store is full" } },
      },
      "S19 no component manager": { given: { policy: NO_MANAGER }, ends: "Error", calls: [] },
      "S20 a completed job": { ends: PASSWORD, record: { skippedSteps: [] } },
      "S21 a running job": { replies: job("running", "RMS is down"), ends: "wait", says: "RMS is down" },
      "S21 no answer": { replies: { getCall: SILENT }, ends: "retry" },
    },
  );
});

describe(PASSWORD, () => {
  scenarios(
    { state: BRING_UP.RotateOsPassword, phase: "Provisioning" },
    {
      "S22 no BMC MAC": { given: { record: { bmcMac: null } }, ends: "Error", says: "no BMC MAC", calls: [] },
      "S23 a login in the vault is enough": { given: { expected: null }, ends: "FetchInfo" },
      "S24 no login and no expected switch": {
        given: { expected: null },
        replies: vault("NO_SOURCE"),
        ends: "Error",
        says: "no expected switch",
        record: { bringUpFailure: { step: "RotateOsPassword" } },
      },
      "S24 half a login": { replies: vault("BAD_SOURCE"), ends: "Error", says: "incomplete" },
      "S25 the expected login is copied": {
        replies: vault("COPIED"),
        ends: "FetchInfo",
        requests: { seedLogin: SEED },
        record: { phase: "Provisioned" },
      },
      "S25 a vault that does not answer": { replies: { seedLogin: new Error("no answer") }, ends: "retry" },
      "S26 no login was declared": {
        given: { expected: { nvosLoginPath: null } },
        replies: vault("NO_SOURCE"),
        ends: "FetchInfo",
        requests: { seedLogin: { sourcePath: "" } },
      },
    },
  );
});
