import { CliError } from "@signalbox/cli/kit/errors";
import { details, jsonValue, printList } from "@signalbox/cli/kit/output";
import type { Run } from "@signalbox/cli/kit/session";
import { parseDuration } from "@signalbox/cli/kit/text";
import { listExpectedSwitches } from "@signalbox/client";
import { FaultKind, type InjectFaultRequest, JobKind } from "@signalbox/proto/simulator";
import { MAX_JOB_MS } from "../arguments.ts";
import { describeHealth } from "./health.ts";
import { FAULTS, faultKind, jobKind, typedName } from "./kinds.ts";
import { report, withSimulator } from "./session.ts";

interface InjectOptions {
  job?: string;
  call?: string;
  times?: number;
  message?: string;
}

export const listKinds: Run<unknown> = async ({ options }) => {
  const kinds = [...FAULTS].map(([kind, effect]) => ({ fault: typedName(kind), effect }));
  printList(options.json, kinds, { FAULT: ({ fault }) => fault, EFFECT: ({ effect }) => effect }, "");
};

export const inject = withSimulator<InjectOptions>(async ({ options, args: [fault = "", name], simulator, macOf }) => {
  const { job, call, times, message } = options;
  const kind = faultKind(fault);
  await simulator.injectFault({ kind, jobKind: jobKind(job), rpc: call, times, message, bmcMac: await macOf(name) });
  const injected = typedName(kind);
  report(options, { injected }, `Injected ${injected}${name ? ` for ${name}` : ""}: ${FAULTS.get(kind)}.`);
});

export const listFaults = withSimulator(async ({ options, api, simulator }) => {
  // A simulator that was named by its address may have no site.
  const expected = options.simulator ? [] : await Array.fromAsync(listExpectedSwitches(await api()));
  const names = new Map(expected.map(({ bmcMac, name }) => [bmcMac.toLowerCase(), name]));
  const rows = (await simulator.listFaults()).map(({ fault, hits }) => {
    const { kind, bmcMac, jobKind: job, rpc, times } = fault as InjectFaultRequest;
    return {
      fault: typedName(kind),
      switch: names.get(bmcMac) || bmcMac,
      job: job === JobKind.UNSPECIFIED ? "" : typedName(job),
      call: rpc,
      times: times || undefined,
      hits,
    };
  });
  const keys = ["fault", "switch", "job", "call", "times", "hits"] as const;
  const columns = Object.fromEntries(keys.map((key) => [key.toUpperCase(), (row: (typeof rows)[number]) => row[key]]));
  printList(options.json, rows, columns, "No faults are injected.");
});

export const move = withSimulator<{ rack?: string; slot?: number; tray?: number }>(
  async ({ options, args: [name], simulator, macOf }) => {
    const { rack: rackId, slot, tray } = options;
    await simulator.changeSwitch({ bmcMac: await macOf(name), rackId, slot, tray });
    report(options, { rackId, slot, tray }, `${name} is now in slot ${slot}${rackId ? ` of ${rackId}` : ""}.`);
  },
);

export const wipe = withSimulator(async ({ options, args: [name], simulator, macOf }) => {
  const change = { bmcMac: await macOf(name), factoryFresh: true };
  await simulator.changeSwitch(change);
  report(options, change, `The NVOS of ${name} is as it left the factory.`);
});

export const clear = withSimulator(async ({ options, args: [fault, name], simulator, macOf }) => {
  const kind = fault === undefined ? FaultKind.UNSPECIFIED : faultKind(fault);
  const cleared = await simulator.clearFaults({ kind, bmcMac: await macOf(name) });
  report(options, { cleared }, `Cleared ${cleared} ${cleared === 1 ? "fault" : "faults"}.`);
});

export const setJobTime = withSimulator<{ job?: string }>(async ({ options, args: [text = ""], simulator }) => {
  const milliseconds = parseDuration(text);
  if (milliseconds === undefined || milliseconds > MAX_JOB_MS) {
    throw new CliError("a job takes a duration such as 0.5s, 30s or 5m, and at most 24h");
  }
  const kind = jobKind(options.job);
  await simulator.configure({ jobDurations: [{ kind, milliseconds: Math.round(milliseconds) }] });
  report(
    options,
    { milliseconds },
    `New ${options.job ? `${typedName(kind)} ` : ""}jobs take ${milliseconds / 1000} s.`,
  );
});

export const restartRms = withSimulator(async ({ options, simulator }) => {
  const { rmsJobRecords: forgotten } = await simulator.getStats();
  await simulator.injectFault({ kind: FaultKind.RMS_RESTART });
  report(options, { forgotten }, `RMS has restarted, and forgotten ${forgotten} job records.`);
});

function pairs(values: object = {}): string {
  return Object.entries(jsonValue(values) as object)
    .map((entry) => entry.join("="))
    .join(", ");
}

export const show = withSimulator(async ({ options, args: [name], simulator, macOf }) => {
  const { spec, bmcPassword: _bmc, nvosPassword: _nvos, ...tray } = await simulator.getSwitch(await macOf(name));
  const lines = details({
    Serial: spec?.serial,
    "BMC MAC": spec?.bmcMac.toUpperCase(),
    Power: tray.powerOn ? "on" : "off",
    Health: describeHealth(tray.health),
    Certificates: tray.boundServices.join(", ") || "none",
    Versions: pairs(tray.versions),
    Jobs: pairs(tray.jobsSubmitted),
    "Certificate imports": tray.certificateImports,
    Restarts: tray.restarts,
    "Power-offs": tray.powerOffs,
    Flashes: tray.flashes,
    "NVOS resets": tray.nvosResets,
    "BMC resets": tray.bmcResets,
    "BMC requests": tray.bmcRequests,
    "Failed logins": tray.failedLogins,
  });
  report(options, { serial: spec?.serial, bmcMac: spec?.bmcMac.toUpperCase(), ...tray }, lines);
});
