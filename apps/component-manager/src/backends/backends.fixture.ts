import { settingsFrom } from "@signalbox/service/settings";
import { connectSimulator, generateSite, startSimulator } from "@signalbox/simulator";
import { expect, onTestFinished } from "vitest";
import { createBackend } from "./index.ts";

export const HOUR = 3600_000;
export const SLOW = { jobDurations: [{ milliseconds: HOUR }] };
export const CERTIFICATE = { kind: "certificate", services: ["nvue_api"] };
export const RESTART = { kind: "power", action: "restart" };

const PROFILES = { NVL72: { product_family: "gb200", rack_capabilities: { switch: { count: 9, vendor: "NVIDIA" } } } };
const settingsOf = (file) => settingsFrom({ rack_profiles: PROFILES, ...file }, "site.toml").settings;
export const profile = settingsOf({}).rack_profiles.NVL72;

const { switches } = generateSite(2);
const bothRacks = switches.map((spec) => ({
  id: spec.serial,
  rackId: spec.rackId,
  profile,
  bmc: { mac: spec.bmcMac, ip: spec.bmcIp, login: { username: spec.bmcUsername, password: spec.bmcPassword } },
  nvos: { mac: spec.nvosMac, ip: spec.nvosIp, login: { username: spec.nvosUsername, password: spec.nvosPassword } },
}));
export const rack = bothRacks.slice(0, 9);
export const [first, second, third] = rack;
export const inOtherRack = bothRacks[9];

/** Closes with the test. `files` are the CA, certificate and key for mTLS. */
export function backendAt(name, address, { files, domain, timeout } = {}) {
  const url = `${files ? "https" : "http"}://${address}`;
  const { ca, cert, key } = files ?? {};
  const tls = { ca_cert_path: ca, client_cert_path: cert, client_key_path: key, domain };
  const backend = createBackend(
    settingsOf({
      component_manager: { nv_switch_backend: name, nsm: { url, tls } },
      rms: { api_url: url, enforce_tls: false, root_ca_path: ca, client_cert: cert, client_key: key },
      signalbox: { backend: { call_timeout: timeout } },
    }),
  );
  onTestFinished(() => backend.close());
  return backend;
}

export const outcomes = (results) => results.map(({ outcome }) => outcome);

/** Polls the jobs of one submission as the ledger would: one call for each batch id. */
export async function pollAll(backend, action, nodes, submissions) {
  const jobs = submissions.map((result, index) => ({ ...result, nodeId: nodes[index].id }));
  const reports = new Map();
  for (const [batchId, batch] of Map.groupBy(jobs, (job) => job.batchId)) {
    const polled = batch.map(({ jobId, nodeId }) => ({ nodeId, jobId, action: action.kind }));
    for (const [index, report] of (await backend.poll(batchId, polled)).entries()) reports.set(batch[index], report);
  }
  return jobs.map((job) => reports.get(job));
}

/** A simulator with two racks, and a backend for it. They stop with the test. */
export async function startBackend(name, { simulated = {}, tlsDir, ...options } = {}) {
  const simulator = await startSimulator({ tlsDir });
  const control = connectSimulator(simulator.addresses.control);
  onTestFinished(async () => {
    control.close();
    await simulator.stop();
  });
  await control.addSwitches(switches);
  await control.configure(simulated);
  const address = simulator.addresses[name === "nsm" ? "nsm" : "rms"];
  const backend = backendAt(name, address, options);

  /** Submits, expects every node to be accepted, and gives the way to poll them. */
  async function start(action, nodes) {
    const submissions = await backend.submit(action, nodes);
    expect(outcomes(submissions)).toEqual(nodes.map(() => (action.kind === "power" ? "completed" : "queued")));
    return (poller = backend) => pollAll(poller, action, nodes, submissions);
  }
  return {
    address,
    backend,
    control,
    start,
    /** Jobs take no time unless the test says so, and so have ended by the first poll. */
    run: async (action, nodes) => (await start(action, nodes))(),
    device: (node) => control.getSwitch(node.bmc.mac),
    calls: async (rpc) => (await control.getStats()).calls[rpc] ?? 0,
    fault: (kind, { node, ...rest } = {}) => control.injectFault({ kind, bmcMac: node?.bmc.mac, ...rest }),
  };
}
