import { BRING_UP, blankRotation, FIRST_TARGETS, NO_ATTEMPTS } from "@signalbox/model";
import { PasswordFinding } from "@signalbox/proto/internal";
import { describe, expect, test } from "vitest";
import { answer, aSwitch, BMC_MAC, job, NOW, pass, scenarios } from "../scenario.fixture.ts";

const PASSWORD = "Configuring/RotateOsPassword";
const after = (ms: number) => new Date(NOW.getTime() + ms);
const nvue = (finding: keyof typeof PasswordFinding) => ({
  checkPassword: { finding: PasswordFinding[finding], message: "so it says" },
});

/** The facts of a switch with version 1 and its turn, at a site whose target is 2. */
const lagging = (nvos = {}, facts = {}) => ({
  targets: { ...FIRST_TARGETS, nvos: { version: 2, perSwitch: false } },
  rotations: {
    bmc: blankRotation(BMC_MAC, "bmc"),
    nvos: { ...blankRotation(BMC_MAC, "nvos"), currentVersion: 1, ...nvos },
  },
  turn: "granted",
  ...facts,
});
const changing = (passwordChange) => ({
  state: BRING_UP.RotateOsPassword,
  attempts: { ...NO_ATTEMPTS, passwordChange },
});
const STAGED = { stagedVersion: 2, attempts: 1, lastAttemptAt: NOW };
const UNSETTLED = { stagedVersion: 2, failures: 1 };

describe("Ready", () => {
  scenarios(
    {},
    {
      "W12 a switch that lags joins the queue, and needs no timer": {
        given: lagging({}, { turn: null }),
        ends: "idle",
        turn: "queue",
        calls: [],
      },
      "W12 with its turn it rotates, and is still Running": {
        given: lagging(),
        ends: PASSWORD,
        turn: undefined,
        record: { phase: "Running" },
      },
      "W12 one that has converged gives its turn back": {
        given: lagging({ currentVersion: 2 }),
        ends: "idle",
        turn: "end",
      },
      "W12 so does one that the gate refuses": {
        given: lagging(),
        replies: { askGate: { code: "inDoubt", message: "it is in doubt" } },
        says: "it is in doubt",
        turn: "end",
      },
      "W12 deletion goes first": { given: lagging({}, { record: { deleted: NOW } }), ends: "Deleting" },
      "W12 a backend without password jobs rotates nothing": {
        given: lagging({}, { turn: null, policy: { rotation: { isEnabled: { nvos: false } } } }),
        ends: "idle",
        turn: undefined,
      },
      "W12 an adopted switch is read first": {
        given: lagging(
          {},
          { record: { adoption: { readAt: NOW.toISOString(), problem: "nvosLoginRefused", failures: 1 } } },
        ),
        ends: "wait",
        turn: "end",
      },
      "W12 one in no rack says why it lags": {
        given: lagging({}, { record: { rackId: null } }),
        rotation: { lastError: "the switch is in no rack", stagedVersion: null },
      },
      "W21 and an operator's word ends its hold-back": {
        given: lagging({ stagedVersion: 2 }, { record: { rackId: null } }),
        rotation: { stagedVersion: null },
      },
      "W18 a backoff is waited out here": {
        given: lagging({ quarantinedUntil: after(9_000) }),
        dueInMs: 9_001,
        turn: "end",
      },
      "W18 a request that is held back does not keep a staged version from being settled": {
        given: lagging(UNSETTLED, { record: { decommissionRequested: true } }),
        replies: { claim: [{ code: "passwordUncertain", message: "held back" }] },
        ends: PASSWORD,
      },
    },
  );
});

describe("in bring-up", () => {
  scenarios(
    { state: BRING_UP.RotateOsPassword, phase: "Provisioning", stateVersion: `V1-T${NOW.getTime() * 1000}` },
    {
      "W13 a switch that has converged goes on": { given: lagging({ currentVersion: 2 }), ends: "FetchInfo" },
      "W13 one that lags waits for its turn": { given: lagging({}, { turn: null }), ends: "wait", turn: "queue" },
      "W13 but not for long": { given: lagging({}, { turn: "waiting", now: after(60_000) }), ends: "FetchInfo" },
      "W18 a failure does not stop it": {
        given: lagging({}, { record: changing({}) }),
        replies: nvue("SILENT"),
        ends: "FetchInfo",
        rotation: { failures: 1 },
      },
    },
  );
});

describe("before the job", () => {
  scenarios(changing({}), {
    "W14 the version is committed before anything is sent": {
      given: lagging(),
      ends: "continue",
      calls: ["askGate", "checkPassword"],
      rotation: STAGED,
    },
    "W14 a site password that the vault lacks stages nothing": {
      given: lagging(),
      replies: nvue("NO_VERSION"),
      rotation: { stagedVersion: null, lastErrorCode: "incomplete" },
    },
    "W14 nor does a switch without a login": {
      given: lagging(),
      replies: nvue("NO_LOGIN"),
      rotation: { stagedVersion: null, lastErrorCode: "noLogin" },
    },
    "W14 RMS may reach an NVUE that Signalbox cannot": {
      given: lagging(),
      replies: nvue("UNREADABLE"),
      rotation: STAGED,
    },
    "W18 a staged version is settled before a newer one": {
      given: lagging({ currentVersion: 0, stagedVersion: 1, failures: 1 }),
      requests: { checkPassword: { version: { version: 1 } } },
      rotation: { stagedVersion: 1 },
    },
    "W18 a silent switch keeps its staged version": {
      given: lagging(UNSETTLED),
      replies: nvue("SILENT"),
      rotation: { stagedVersion: 2 },
    },
    "W21 unless an operator has stored its login since": {
      given: lagging({ stagedVersion: 2 }),
      replies: nvue("SILENT"),
      rotation: { stagedVersion: null },
    },
    "W18 an attempt that was cut short is not an operator's word": {
      given: lagging(STAGED),
      replies: nvue("SILENT"),
      rotation: { stagedVersion: 2 },
    },
    "W21 that word also gives up a staged version that the vault lacks": {
      given: lagging({ stagedVersion: 2 }),
      replies: nvue("NO_VERSION"),
      rotation: { stagedVersion: null },
    },
    "W14 nothing is staged while another tray answers": {
      given: lagging(),
      replies: nvue("ANOTHER"),
      rotation: { stagedVersion: null, lastErrorCode: "unconfirmed" },
    },
    "W21 forcing leaves a password that was corrected by hand": {
      given: lagging({ currentVersion: 2, forced: true }),
      ends: "Ready",
      calls: ["askGate", "checkPassword"],
      rotation: { forced: false, stagedVersion: null },
    },
    "W21 a login that forcing has mended is tried by the adoption that was refused": {
      given: lagging({ currentVersion: 2, forced: true }, { record: { adoption: { problem: "nvosLoginRefused" } } }),
      replies: nvue("VERSION"),
      record: { adoption: { readAt: null } },
    },
    "W20 a tray that has the password already gets no job, and its age stays unknown": {
      given: lagging(),
      replies: nvue("VERSION"),
      calls: ["askGate", "checkPassword", "keepNewPassword"],
      rotation: { currentVersion: 2, passwordSetAt: null },
    },
  });
});

describe("the request", () => {
  scenarios(changing({ job: { isFirst: true } }), {
    "W15 its job id is committed": { given: lagging(STAGED), rotation: { jobId: "job-7" }, ends: "continue" },
    "W16 without an answer the version stays staged, though the old login works": {
      given: lagging(STAGED),
      replies: answer("unknown"),
      ends: "Ready",
      rotation: { stagedVersion: 2, lastErrorCode: "outcomeUnknown" },
    },
    "W17 one that is refused is tried again": { given: lagging(STAGED), replies: answer("invalid"), ends: "retry" },
    "W17 and in the end given up, with nothing staged": {
      given: lagging(STAGED, { record: { retries: 5 } }),
      replies: answer("invalid", "bad user name"),
      ends: "Ready",
      isUnsent: true,
      rotation: { stagedVersion: null, lastError: "bad user name" },
    },
    "W17 unless an earlier job may have changed the password": {
      given: lagging(UNSETTLED, { record: { retries: 5, ...changing({ job: { isFirst: false } }) } }),
      replies: answer("rejected"),
      rotation: { stagedVersion: 2 },
    },
  });
});

describe("the job", () => {
  const given = lagging({ ...STAGED, jobId: "job-7" });
  const refused = { getCall: { "sw-1": { outcome: "failed", message: "401", failureCode: "nvosLoginRefused" } } };
  scenarios(changing({ job: { isFirst: true } }), {
    "W19 is waited for": { given, replies: job("running"), ends: "wait", turn: undefined },
    "W20 completes, and has changed nothing": { given, rotation: { stagedVersion: 2, lastErrorCode: "unconfirmed" } },
    "W20 completes, where only RMS can tell": { given, replies: nvue("UNREADABLE"), rotation: { currentVersion: 2 } },
    "W20 completes, perhaps on the other tray that answers now": {
      given,
      replies: nvue("ANOTHER"),
      calls: ["getCall", "checkPassword"],
      rotation: { currentVersion: 1, stagedVersion: 2 },
    },
    "W20 completes": {
      given,
      replies: nvue("VERSION"),
      ends: "Ready",
      turn: "end",
      rotation: { currentVersion: 2, stagedVersion: null, jobId: null, attempts: 1, passwordSetAt: NOW },
    },
    "W20 is not confirmed until the vault has the login": {
      given,
      replies: { ...nvue("VERSION"), keepNewPassword: new Error("the vault is down") },
      ends: "retry",
      rotation: undefined,
    },
    "W18 fails, and the old login works": {
      given,
      replies: job("failed", "no"),
      ends: "Ready",
      rotation: { stagedVersion: null, lastErrorCode: "callFailed", quarantinedUntil: after(60_000) },
    },
    "W18 fails, and nobody can tell": {
      given,
      replies: { ...job("failed"), ...nvue("UNREADABLE") },
      rotation: { stagedVersion: 2 },
    },
    "W18 is lost, and may still run": { given, replies: job("unknown"), rotation: { stagedVersion: 2 } },
    "W18 is lost, and may have landed between two refused logins, so NVOS is asked again later": {
      given,
      replies: { ...job("unknown"), ...nvue("REFUSED") },
      ends: "Ready",
      rotation: { stagedVersion: 2, lastErrorCode: "outcomeUnknown", quarantinedUntil: after(60_000) },
    },
    "W18 fails, and NVOS takes neither password": {
      given,
      replies: { ...job("failed"), ...nvue("REFUSED") },
      rotation: { stagedVersion: 2, lastErrorCode: "nvosLoginRefused" },
    },
    "W18 is refused, where only RMS can ask": {
      given,
      replies: { ...refused, ...nvue("UNREADABLE") },
      requests: { checkPassword: { version: undefined } },
      rotation: { stagedVersion: null, lastErrorCode: "nvosLoginRefused", lastError: expect.stringContaining("renew") },
    },
  });

  test("W18 a tray that accepts neither password is not tried again, however long it waits", () => {
    const record = changing({});
    const { next } = pass(aSwitch(lagging({}, { record })), nvue("REFUSED"));
    expect(next.rotations.nvos).toMatchObject({ stagedVersion: 2, attempts: 0, lastErrorCode: "nvosLoginRefused" });
    expect(pass({ ...next, now: after(1e12) })).toMatchObject({ ends: "idle", turn: undefined, calls: [] });
  });
});
