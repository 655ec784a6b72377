// Plays passes of the switch controller with no I/O: scripted replies answer its calls, and what it would store is returned.
import {
  blankRotation,
  FIRST_TARGETS,
  isSwitchEdge,
  NO_ATTEMPTS,
  parseSwitchState,
  switchStateLabel,
} from "@signalbox/model";
import { PasswordFinding, SeedOutcome } from "@signalbox/proto/internal";
import { playPass, stateLogic } from "@signalbox/reconciler/testing";
import { expect, test } from "vitest";
import { decide } from "./decide.ts";
import { afterRotation, writeFor } from "./progress.ts";

export const NOW = new Date("2026-03-04T05:06:07Z");
export const BMC_MAC = "02:00:00:00:00:01";
export const PRIMARY_MAC = "02:00:00:00:01:01";
export const SECONDARY_MAC = "02:00:00:00:02:01";
export const JOB = { WaitForComplete: { job_id: "job-7" } };
export const NO_MANAGER = { hasComponentManager: false };
/** These apply to no switch but a rack's primary. */
export const ONLY_FABRIC_SERVICES = { mtlsServices: ["scale_up_fabric_manager"] };
export const OVERDUE = { slaEndsAt: new Date(NOW.getTime() - 1) };

/** A racked switch with both ports discovered, at a site with a component manager and default settings. */
export function aSwitch({ record = {}, policy = {}, ...facts } = {}) {
  return {
    now: NOW,
    policy: {
      hasComponentManager: true,
      mtlsServices: [],
      attempts: 1,
      enforcesChecks: false,
      allowedHardware: () => undefined,
      dhcpPrefixes: ["127.8.0.0/16"],
      rotation: { isEnabled: { bmc: false, nvos: true }, quarantineMs: 15 * 60_000 },
      ...policy,
    },
    bmcIp: "127.8.0.1",
    rack: { profileId: "NVL72", isInError: false },
    expected: { serialNumber: "SERIAL-1", nvosMacs: [PRIMARY_MAC, SECONDARY_MAC], nvosLoginPath: "imported/nvos" },
    ports: [PRIMARY_MAC, SECONDARY_MAC].map((mac) => ({ mac, switchId: null })),
    rotations: { bmc: blankRotation(BMC_MAC, "bmc"), nvos: blankRotation(BMC_MAC, "nvos") },
    targets: FIRST_TARGETS,
    turn: null,
    retainsBmcLogin: false,
    ...facts,
    record: {
      id: "sw-1",
      serialNumber: "SERIAL-1",
      bmcMac: BMC_MAC,
      rackId: "rack-1",
      isPrimary: false,
      state: { state: "ready" },
      stateVersion: "V1-T1",
      phase: "Running",
      slaEndsAt: new Date(NOW.getTime() + 300_000),
      outcome: null,
      retries: 0,
      callKey: null,
      attempts: NO_ATTEMPTS,
      failure: null,
      bringUpFailure: null,
      skippedSteps: [],
      slotNumber: null,
      trayIndex: null,
      deleted: null,
      pause: null,
      maintenanceRequested: null,
      resumeRequested: null,
      findings: [],
      tray: null,
      reprovisioningRequested: null,
      reprovisioning: null,
      firmwareUpgradeStatus: null,
      nvosUpdateStatus: null,
      fabricManagerStatus: null,
      decommissionRequested: false,
      resolution: null,
      passwordOwed: null,
      ...record,
    },
  };
}

export const answer = (outcome: string, message = "") => ({
  submit: { "sw-1": { outcome, message, jobId: outcome === "queued" ? "job-7" : undefined } },
});
export const job = (outcome: string, message = "") => ({ getCall: { "sw-1": { outcome, message, jobId: "job-7" } } });
export const vault = (outcome: keyof typeof SeedOutcome) => ({ seedLogin: SeedOutcome[outcome] });
export const TRAY = { serialNumber: "SERIAL-1", model: "N5110", partNumber: "920-1" };
export const tray = (reading = {}) => ({
  inspectBmc: { result: { $case: "tray", value: { ...TRAY, powerState: "on", health: "OK", ...reading } } },
});

/** Unless a scenario says otherwise, everything works. */
const GOOD_REPLIES = {
  ...answer("queued"),
  ...job("completed"),
  claim: [],
  checkPassword: { finding: PasswordFinding.STORED, message: "" },
  chooseFirstPassword: { passwordPath: "chosen" },
  ...vault("PRESENT"),
  ...tray(),
  resetBmc: { outcome: "completed", message: "" },
  readSuppressions: { siteExplorer: { acknowledgedAt: NOW }, dhcp: { requestedAt: NOW, acknowledgedAt: NOW } },
  getPlacement: { slotNumber: 3, trayIndex: 0, problem: "" },
};

export const LOGIC = { decide, allows: isSwitchEdge, label: switchStateLabel };

/** One pass. A reply that is an Error stands for a service that does not answer, which the loop turns into a retry. */
export function pass(loaded, replies = {}) {
  const reply = (name) => () => {
    if (replies[name] instanceof Error) throw replies[name];
    return replies[name] ?? GOOD_REPLIES[name];
  };
  const { decision, change, requests } = playPass(stateLogic(LOGIC), loaded, reply);
  const { kind, to, error, reason } = decision;
  if (to) expect(parseSwitchState(to)).toEqual(to);
  const { facts } = change;
  const { after: record, ...write } = writeFor(change);
  return {
    ...write,
    record,
    /** The state that it moves to, or else the kind of decision. */
    ends: to ? switchStateLabel(to) : kind,
    says: error ?? reason ?? to?.cause,
    calls: Object.keys(requests),
    requests,
    next: {
      ...afterRotation(facts, write),
      record: to ? { ...record, stateVersion: `${record.stateVersion}1` } : record,
    },
  };
}

/** Passes until one makes no move. `path` has the states on the way, and last the kind of the final decision. */
export function settle(facts, replies = {}) {
  const passes = [pass(facts, replies)];
  while (passes.at(-1).moved && passes.length < 50) passes.push(pass(passes.at(-1).next, replies));
  return { passes, path: passes.map(({ ends }) => ends), ...passes.at(-1) };
}

/** Sets columns as the API would between two passes. */
export const edited = (facts, record) => ({ ...facts, record: { ...facts.record, ...record } });

/**
 * A test for each named scenario. `given` amends the default switch, which starts from the `base` record.
 * The other keys are what the pass must come to, and `says` is a part of its reason or cause.
 */
export function scenarios(base, table) {
  test.each(Object.entries(table))("%s", (_, { given = {}, replies, says, ...expected }) => {
    const result = pass(aSwitch({ ...given, record: { ...base, ...given.record } }), replies);
    expect(result).toMatchObject(expected);
    if (says) expect(result.says).toContain(says);
  });
}
