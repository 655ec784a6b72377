import { randomBytes } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Metadata } from "@grpc/grpc-js";
import { jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { MaintenanceAction, RequestMaintenanceRequest, SwitchFilter } from "@signalbox/proto/api";
import { FaultKind } from "@signalbox/simulator";
import { simulatedSite } from "@signalbox/testing/site";
import { afterAll, describe, expect, test, vi } from "vitest";
import { alerts, panelQueries, read } from "../monitoring/monitoring.fixture.ts";
import { RELEASES, readRecorded } from "../release/releases.fixture.ts";
import { metricFacts } from "../release/surface.fixture.ts";
import { startCollector } from "./collector.fixture.ts";
import { switchesOf } from "./site.fixture.ts";

const collector = await startCollector();
afterAll(collector.stop);
for (const [name, value] of Object.entries(collector.environment)) vi.stubEnv(name, value);
afterAll(() => vi.unstubAllEnvs());
const site = await simulatedSite({ racks: 1, jobMs: 50 });
afterAll(() => site[Symbol.asyncDispose]());
const running = await site.up();
await site.importRacks();
const rackState = async () => (await running.client.racks.getRack({ rackId: "rack-01" })).rack.state;
await vi.waitFor(async () => expect(await rackState()).toBe("Ready"), { timeout: 60_000, interval: 100 });
const switches = await switchesOf(running);

const only = ({ id }) => SwitchFilter.create({ switches: [id] });

function newTrace(flags = "01") {
  const traceId = randomBytes(16).toString("hex");
  const metadata = new Metadata();
  metadata.set("traceparent", `00-${traceId}-00f067aa0ba902b7-${flags}`);
  return { traceId, metadata };
}

async function maintain(one, action, { metadata }, direct = false) {
  const request = RequestMaintenanceRequest.create({ filter: only(one), action, direct });
  const [{ operation }] = (await running.client.switches.requestMaintenance(request, { metadata })).results;
  await running.client.operations.waitOperation({ id: operation.id, timeout: { seconds: 55n, nanos: 0 } });
}

const hasPaths = ({ traceId }, ...patterns: RegExp[]) =>
  expect
    .poll(() => collector.paths(traceId))
    .toEqual(expect.arrayContaining(patterns.map((pattern) => expect.stringMatching(pattern))));

describe("traces", () => {
  test("requests that share batches each have one trace, from the API to the backend and to their events", async () => {
    const traces = switches.slice(0, 4).map((one) => ({ one, ...newTrace() }));
    await Promise.all(traces.map((trace) => maintain(trace.one, MaintenanceAction.CERTIFICATE, trace)));

    for (const trace of traces) {
      await hasPaths(
        trace,
        /^signalbox.v1.SwitchService\/RequestMaintenance > transaction > publish$/,
        /^\S+RequestMaintenance > .*reconcile switch > switch pass > transaction$/,
        /^\S+RequestMaintenance > .*switch pass > \S+\.Submit > \S+\.Submit > rms certificate$/,
        /^\S+RequestMaintenance > .*\.Submit > \S+\.ReadLogins > \S+\.ReadLogins$/,
        /^\S+RequestMaintenance > .*\.Submit > rms poll$/,
        /^\S+RequestMaintenance > .*switch pass > publish$/,
      );
      const named = collector.spans.filter(
        ({ traceId, name }) => traceId === trace.traceId && name === "reconcile switch",
      );
      expect(new Set(named.map(({ attributes }) => attributes["signalbox.switch.id"]))).toEqual(
        new Set([trace.one.id]),
      );
    }

    const { url, user, password } = (await running.describe()).events;
    const nats = await connect({ servers: url, user, pass: password });
    const client = (await jetstreamManager(nats, { checkAPI: false })).jetstream();
    for (const { one, traceId } of traces) {
      const newest = { filter_subjects: `NICO.v1.switch.${one.id}.state`, deliver_policy: "last_per_subject" };
      const event = await (await client.consumers.get("NICO_LIFECYCLE", newest)).next();
      expect(event.headers.get("traceparent")).toContain(traceId);
    }
    await nats.close();
  });

  test("a decommissioning is traced to the BMC, and the gateway's log names the trace", async () => {
    const trace = newTrace();
    await running.client.switches.decommissionSwitches({ filter: only(switches[8]), dryRun: false }, trace);
    await hasPaths(trace, /^\S+DecommissionSwitches > .*switch pass > \S+\.ResetBmc > \S+\.ResetBmc > redfish POST$/);
    const logged = () => running.supervisor.output.stdout.split("\n").filter((line) => line.includes(trace.traceId));
    await expect.poll(logged).toContainEqual(expect.stringContaining("answered a request for a reset"));
  });

  test("a request that its caller did not sample leaves no span, and a malformed header starts a new trace", async () => {
    const [unsampled, malformed, after] = [newTrace("00"), newTrace("zz"), newTrace()];
    await maintain(switches[4], MaintenanceAction.POWER_ON, unsampled);
    await maintain(switches[4], MaintenanceAction.POWER_ON, malformed);
    await maintain(switches[4], MaintenanceAction.POWER_ON, after, true);
    await hasPaths(after, /^\S+RequestMaintenance > rms power$/);

    const sent = collector.spans.filter(({ name }) => name === "rms power").map(({ traceId }) => traceId);
    expect(sent).toEqual([expect.not.stringMatching(`${unsampled.traceId}|${malformed.traceId}`), after.traceId]);
    expect(collector.paths(unsampled.traceId)).toEqual([]);
  });
});

describe("metrics", () => {
  async function scrape() {
    const [{ targets }] = JSON.parse(await readFile(join(site.data, "targets.json"), "utf8"));
    const pages = targets.map(async (address) => (await fetch(`http://${address}/metrics`)).text());
    return (await Promise.all(pages)).flatMap((page) => page.split("\n")).filter((line) => /^\w/.test(line));
  }

  test("a switch in Error is in trouble until it is paused, and each transition is counted once", async () => {
    const one = switches[5];
    await site.simulator.injectFault({ kind: FaultKind.JOB_FAILS, bmcMac: one.bmcMac });
    await maintain(one, MaintenanceAction.CERTIFICATE, newTrace());
    await expect
      .poll(scrape, { interval: 250 })
      .toEqual(
        expect.arrayContaining([
          "carbide_switches_total 9",
          "carbide_racks_total 1",
          'carbide_switches_per_state{state="error",substate=""} 1',
          'carbide_switches_state_entered_total{state="error",substate=""} 1',
          'carbide_switches_state_exited_total{state="created",substate=""} 9',
          'carbide_switches_time_in_state_seconds_count{state="fetchinfo",substate=""} 9',
          'carbide_racks_state_entered_total{state="discovering",substate=""} 1',
          'signalbox_switches_per_phase{phase="Failed"} 1',
          'signalbox_switches_in_trouble{reason="error"} 1',
          'signalbox_ledger_calls_total{action="disable-mtls",outcome="accepted"} 9',
          'signalbox_ledger_jobs_total{action="certificate",outcome="failed"} 1',
        ]),
      );

    await running.client.switches.pauseSwitch({ switch: one.id, reason: "awaiting a spare" });
    const lines = await scrape();
    expect(lines).toContain('signalbox_switches_in_trouble{reason="error"} 0');
    expect(lines).toContain('signalbox_switches_out_of_service{reason="paused"} 1');
    // Only its rack, which it holds in Error, is named.
    expect(lines.filter((line) => /sw100|rack-01/.test(line) && !line.includes('code="switchUnusable"'))).toEqual([]);
  });

  test("every metric and label that the alerts and the dashboard name is exported", async () => {
    // A switch or a rack has a series only while it needs attention.
    const one = switches[6];
    await site.simulator.injectFault({ kind: FaultKind.JOB_FAILS, bmcMac: one.bmcMac });
    await maintain(one, MaintenanceAction.CERTIFICATE, newTrace());
    // A family of passwords has one once a version is published. No BMC takes it up, since their rotation is off.
    await running.client.rotation.rotatePassword({ family: "bmc", reason: "" });
    for (const name of ["switch_attention", "rack_attention", "passwords"])
      await expect.poll(scrape, { interval: 250 }).toContainEqual(expect.stringMatching(`^signalbox_${name}`));
    const lines = await scrape();
    await running.client.switches.pauseSwitch({ switch: one.id, reason: "awaiting a spare" });
    for (const query of [...alerts.map(({ expr }) => expr), ...panelQueries]) {
      const labels = [...query.matchAll(/by \(([^)]+)\)/g)].flatMap(([, list]) => list.split(", "));
      for (const [, name, matchers = ""] of query.matchAll(/\b((?:carbide|signalbox)_\w+)(\{.*?\})?/g)) {
        const sample = lines.find((line) => line.split(/[{ ]/)[0] === name);
        expect(sample, name).toBeDefined();
        for (const label of [...labels, ...(matchers.match(/\w+(?=[=!]~?")/g) ?? [])])
          expect(sample).toMatch(new RegExp(`[{,]${label}="`));
      }
    }
    const { expr } = alerts.find(({ alert }) => alert === "SignalboxServiceDown");
    const watched = [...expr.matchAll(/"component", "(.+?)"/g)].map(([, name]) => name);
    // The console is optional.
    const ready = lines.flatMap((line) => line.match(/^signalbox_ready\{component="(?!console")(.+)"\} 1$/)?.[1] ?? []);
    expect(watched.sort()).toEqual(ready.sort());
  });

  test.for(RELEASES)("every metric and label of %s is still exported", async (release) => {
    const resource = { kind: "NvosSettings", switch: switches[0].name, spec: { hostname: "one" } };
    await writeFile(join(site.dir, "resource.json"), JSON.stringify(resource));
    await site.cli("apply", "-f", join(site.dir, "resource.json"));
    // This site has no series for each object. tests/monitoring/gauges.test.ts compares those.
    const promised = readRecorded(release, "metrics.json").filter((fact) => !fact.startsWith("carbide_object_"));
    const missing = async () => [...new Set(promised).difference(new Set(metricFacts(await scrape())))];
    await expect.poll(missing, { interval: 250 }).toEqual([]);
  });

  test("docs/monitoring.md lists every metric that is exported", async () => {
    const manual = read("../../docs/monitoring.md");
    const names = (await scrape()).map((line) => line.split(/[{ ]/)[0].replace(/_(bucket|sum|count)$/, ""));
    const PREFIX = /^(carbide_switches|carbide_racks|signalbox_resource)_/;
    // Some of NICo's gauges end in _count, although they are no part of a histogram.
    const listed = (name: string) =>
      ["", "_count"].some((end) => manual.includes(`\`${name.replace(PREFIX, "…_")}${end}\``));
    expect([...new Set(names)].filter((name) => name !== "target_info" && !listed(name))).toEqual([]);
  });
});
