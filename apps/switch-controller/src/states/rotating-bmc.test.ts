import { blankRotation } from "@signalbox/model";
import { BmcFailureKind as Kind, BmcPasswordOutcome as Outcome } from "@signalbox/proto/internal";
import { BMC_MAC, NOW, scenarios, TRAY } from "../scenario.fixture.ts";

const { CHANGED, RECOVERED, FOUND, UNCHANGED, UNKNOWN } = Outcome;
const TOOK_MS = 2_000;
const after = (minutes: number) => new Date(NOW.getTime() + TOOK_MS + minutes * 60_000);
const own = (version: number) => `signalbox/passwords/bmc/${BMC_MAC}/v${version}`;

const given = (record = {}, rest = {}) => ({
  targets: { bmc: { version: 3, perSwitch: false }, nvos: null },
  rotations: {
    bmc: { ...blankRotation(BMC_MAC, "bmc"), currentVersion: 1, stagedVersion: 2, ...record },
    nvos: blankRotation(BMC_MAC, "nvos"),
  },
  ...rest,
});
const onTry = (retry_count: number) => ({ record: { state: { state: "rotatingbmc", retry_count } } });
const answered = (outcome, result) => ({ changeBmcPassword: { outcome, seen: { result }, tookMs: TOOK_MS } });
const read = (outcome, tray = {}) => answered(outcome, { $case: "tray", value: { ...TRAY, isSwitch: true, ...tray } });
const failed = (outcome, kind) => answered(outcome, { $case: "failure", value: { kind, message: "it went wrong" } });

scenarios(onTry(0).record, {
  "W25 the staged version is asked for, although the target has risen since": {
    given: given(),
    replies: read(CHANGED),
    requests: { changeBmcPassword: { version: { version: 2 }, verifyOnly: false, bmc: { serialNumber: "SERIAL-1" } } },
  },
  "W27 W30 a change makes the staged version current, and clears the failures and the force flag": {
    given: given({ attempts: 2, failures: 2, lastError: "earlier", quarantinedUntil: after(5), forced: true }),
    replies: read(CHANGED),
    ends: "Ready",
    record: { phase: "Running" },
    rotation: {
      currentVersion: 2,
      stagedVersion: null,
      passwordSetAt: after(0),
      attempts: 0,
      lastError: null,
      quarantinedUntil: null,
      forced: false,
    },
    bmcResult: "converged",
  },
  "W26 a change whose reply was lost counts as recovered": {
    given: given(),
    replies: read(RECOVERED),
    rotation: { currentVersion: 2, passwordSetAt: after(0) },
    bmcResult: "recovered",
  },
  "W26 so does one that an earlier pass made": {
    given: given({}, { record: { callKey: "sw-1/V1-T1/RotatingBmc/1" } }),
    replies: read(FOUND),
    rotation: { currentVersion: 2, passwordSetAt: after(0) },
    bmcResult: "recovered",
  },
  "W26 a password that somebody else set has no age": {
    given: given(),
    replies: read(FOUND),
    rotation: { currentVersion: 2, passwordSetAt: null },
  },
  "W27 the switch's own earlier password is deleted": {
    given: given({ currentPerSwitch: true, stagedPerSwitch: true }),
    replies: read(CHANGED),
    requests: { deleteLogins: [own(1)] },
  },
  "W29 a password that is rejected is no longer staged, so that a newer one can be tried": {
    given: given({ currentPerSwitch: true, stagedPerSwitch: true, forced: true }),
    replies: failed(UNCHANGED, Kind.PASSWORD_REJECTED),
    ends: "Ready",
    requests: { deleteLogins: [own(2)] },
    rotation: {
      currentVersion: 1,
      stagedVersion: null,
      lastErrorCode: "rejected",
      quarantinedUntil: after(15),
      forced: false,
    },
    bmcResult: "quarantined",
  },
  "W29 a refused login leaves the version staged, and each failure doubles the quarantine": {
    given: given({ attempts: 1, failures: 1 }),
    replies: failed(UNCHANGED, Kind.LOGIN_REFUSED),
    rotation: { stagedVersion: 2, attempts: 2, lastErrorCode: "bmcLoginRefused", quarantinedUntil: after(30) },
  },
  "W29 a missing login is named as that": {
    given: given(),
    replies: failed(UNCHANGED, Kind.NO_LOGIN),
    rotation: { lastErrorCode: "noLogin", lastError: "it went wrong" },
  },
  "W29 G another tray at the address is a failure": {
    given: given(),
    replies: read(UNCHANGED, { serialNumber: "ANOTHER-1" }),
    rotation: { currentVersion: 1, lastErrorCode: "wrongDevice" },
  },
  "W29 G a doubt that has come up since stops the call": {
    given: given(),
    replies: { askGate: { code: "inDoubt", message: "its identity is in doubt" } },
    calls: ["askGate"],
    rotation: { stagedVersion: 2, lastErrorCode: "inDoubt" },
  },
  "W31 a BMC that does not answer is asked again": {
    given: given({}, onTry(1)),
    replies: failed(UNKNOWN, Kind.UNREACHABLE),
    record: onTry(2).record,
    rotation: undefined,
  },
  "W31 after the third try it is quarantined, and an uncertain version stays staged": {
    given: given({}, onTry(2)),
    replies: failed(UNKNOWN, Kind.UNREACHABLE),
    ends: "Ready",
    rotation: { stagedVersion: 2, lastErrorCode: "bmcUnreachable", lastAttemptAt: after(0) },
  },
  "W24 a BMC without an address is not asked": {
    given: given({}, { bmcIp: null }),
    calls: [],
    ends: "Ready",
    rotation: { lastErrorCode: "incomplete" },
  },
  "W24 with nothing staged or forced there is nothing to do": {
    given: given({ stagedVersion: null }),
    calls: [],
    ends: "Ready",
  },
  "W24 forcing a converged BMC only verifies its login": {
    given: given({ currentVersion: 3, stagedVersion: null, forced: true, lastError: "earlier" }),
    replies: read(FOUND),
    requests: { changeBmcPassword: { version: { version: 3 }, verifyOnly: true } },
    rotation: { currentVersion: 3, passwordSetAt: null, lastError: null, forced: false },
    bmcResult: undefined,
  },
  "W24 and records that it was refused": {
    given: given({ currentVersion: 3, stagedVersion: null, forced: true }),
    replies: failed(UNCHANGED, Kind.LOGIN_REFUSED),
    rotation: { lastErrorCode: "bmcLoginRefused", forced: false },
  },
});
