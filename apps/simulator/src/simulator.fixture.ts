import { request } from "node:https";
import { text } from "node:stream/consumers";
import { Client, credentials } from "@grpc/grpc-js";
import { rpcClient } from "@signalbox/proto/grpc";
import { NVSwitchManagerService } from "@signalbox/proto/nsm";
import * as messages from "@signalbox/proto/rms";
import { NodeInfo, RackManagerService, SwitchService } from "@signalbox/proto/rms";
import { RackManagerV2Service } from "@signalbox/proto/rms-v2";
import { onTestFinished } from "vitest";
import { connectSimulator, generateSite, startSimulator } from "./index.ts";

const MESSAGES = new Map(Object.entries(messages));

export const HOUR = 3600_000;
export const { switches } = generateSite(1);
export const [first, second, third] = switches;

export function connect(address, channelCredentials = credentials.createInsecure()) {
  const client = new Client(address, channelCredentials, {
    "grpc.enable_http_proxy": 0,
    "grpc.use_local_subchannel_pool": 1,
    "grpc.initial_reconnect_backoff_ms": 20,
    "grpc.max_reconnect_backoff_ms": 20,
  });
  onTestFinished(() => client.close());
  return client;
}

const endpoint = (ipAddress, username, password) => ({
  interface: { ipAddress },
  credentials: { auth: { $case: "userPass", value: { username, password } } },
});

export const node = (spec, overrides = {}) =>
  NodeInfo.create({
    nodeId: spec.serial,
    rackId: spec.rackId,
    nodeDescriptor: { attributes: { role: "switch", vendor: "NVIDIA", product_family: "GB-200" } },
    bmcEndpoint: endpoint(spec.bmcIp, spec.bmcUsername, spec.bmcPassword),
    hostEndpoint: endpoint(spec.nvosIp, spec.nvosUsername, spec.nvosPassword),
    ...overrides,
  });

export const nodes = (...specs) => ({ nodes: specs.map((spec) => (spec.nodeId ? spec : node(spec))) });

/** Resolves as soon as the headers have arrived. */
export function bmcStream(address, spec, path, { method = "GET", body, headers, basic = true, signal } = {}) {
  const [host, port] = address.split(":");
  return new Promise((resolve, reject) => {
    request(
      {
        host,
        port,
        method,
        signal,
        path: path.startsWith("/") ? path : `/redfish/v1/${path}`,
        auth: basic ? `${spec.bmcUsername}:${spec.bmcPassword}` : undefined,
        headers: { host: spec.bmcIp, "content-type": "application/json", ...headers },
        rejectUnauthorized: false,
      },
      resolve,
    )
      .on("error", reject)
      .end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}

/** A simulator with one rack, and clients that fill in what a request leaves out. Stops with the test. */
export async function startRack(settings = {}) {
  const simulator = await startSimulator();
  const { addresses } = simulator;
  const control = connectSimulator(addresses.control);
  onTestFinished(async () => {
    control.close();
    await simulator.stop();
  });
  await control.addSwitches(switches);
  await control.configure(settings);

  const rmsConnection = connect(addresses.rms);
  const rms = Object.fromEntries(
    Object.entries(rpcClient(RackManagerService, rmsConnection)).map(([name, call]) => {
      const Request = MESSAGES.get(`${name[0].toUpperCase()}${name.slice(1)}Request`);
      return [name, (init, options) => call(Request.create(init), options)];
    }),
  );
  const v2 = rpcClient(RackManagerV2Service, rmsConnection);
  const poll = async (jobId) => (await rms.getJobStatus({ jobId, includeChildJobStates: true })).jobStates;

  return {
    addresses,
    control,
    rms,
    rmsConnection,
    nsm: rpcClient(NVSwitchManagerService, connect(addresses.nsm)),
    poll,
    state: (spec) => control.getSwitch(spec.bmcMac),
    /** The first child of a submission. */
    child: async (submission) => (await poll((await submission).response.jobId))[1],
    certify: (...specs) =>
      rms.configureSwitchCertificate({ nodes: nodes(...specs), services: [SwitchService.NVUE_API], testHello: true }),
    disable: (...specs) => rms.batchDisableSwitchMtls({ nodes: nodes(...specs), services: [SwitchService.NVUE_API] }),
    fabric: (specs, overrides = {}) =>
      v2.configureScaleUpFabricManager({
        nodes: nodes(...specs),
        config: { topologyType: "gb200_nvl72r1_c2g4_topology", extraStaticConfigs: [] },
        ...overrides,
      }),
    async bmc(spec, path, options) {
      const response = await bmcStream(addresses.bmc, spec, path, options);
      const raw = await text(response);
      const isJson = response.headers["content-type"] === "application/json";
      return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(raw) : raw };
    },
  };
}

export const SLOW = { jobDurations: [{ milliseconds: HOUR }] };

export const codeOf = (call) =>
  call.then(
    () => 0,
    (error) => error.code,
  );
