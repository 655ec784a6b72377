// Requests at and past the API's limits, and how long a forced power-off takes meanwhile.
import { setTimeout as sleep } from "node:timers/promises";
import { Client as Channel, credentials, Metadata } from "@grpc/grpc-js";
import { listSwitches, rpcFailure } from "@signalbox/client";
import { ImportInventoryRequest, ListSwitchesRequest } from "@signalbox/proto/api";
import { ComponentPowerControlRequest } from "@signalbox/proto/forge";
import { generateSite } from "@signalbox/simulator";
import { type Benchmark, rounded } from "../benchmark.ts";
import { bringUpSite } from "./ready-site.ts";
import { meter } from "./usage.ts";

const MIB = 2 ** 20;
const DEADLINE_MS = 60_000;
const GZIP = 2;
const FIND = "/forge.Forge/FindSwitchesByIds";

interface Load {
  title: string;
  path: string;
  bytes: Uint8Array;
  atOnce: number;
  compressed?: boolean;
}

const emptyIds = (mib: number): Buffer => Buffer.alloc(mib * MIB, Buffer.of(0x0a, 0));

function inventory(racks: number): Uint8Array {
  const switches = generateSite(racks).expectedSwitches.expected_switches.map((entry) => ({
    switch: { ...entry, rack_id: { id: entry.rack_id } },
  }));
  return ImportInventoryRequest.encode(ImportInventoryRequest.fromJSON({ switches, dry_run: true })).finish();
}

function loads(switchId: string): Load[] {
  const names = ListSwitchesRequest.create({ filter: { switches: Array(100_000).fill(switchId) } });
  return [
    { title: "60 MiB of empty ids", path: FIND, bytes: emptyIds(60), atOnce: 1 },
    { title: "the same, compressed", path: FIND, bytes: emptyIds(60), atOnce: 20, compressed: true },
    { title: "7 MiB of empty ids", path: FIND, bytes: emptyIds(7), atOnce: 50 },
    { title: "60 MiB to the health check", path: "/grpc.health.v1.Health/Check", bytes: emptyIds(60), atOnce: 10 },
    {
      title: "a filter of 100,000 names",
      path: "/signalbox.v1.SwitchService/ListSwitches",
      bytes: ListSwitchesRequest.encode(names).finish(),
      atOnce: 5,
    },
    {
      title: "a dry run of 50,004 switches",
      path: "/signalbox.v1.InventoryService/ImportInventory",
      bytes: inventory(5556),
      atOnce: 1,
    },
  ];
}

async function send(address: string, { path, bytes, atOnce, compressed }: Load): Promise<string[]> {
  const options = { "grpc.enable_http_proxy": 0, "grpc.default_compression_algorithm": compressed ? GZIP : 0 };
  const channel = new Channel(address, credentials.createInsecure(), {
    ...options,
    "grpc.max_receive_message_length": -1,
  });
  const asIs = (message: Buffer): Buffer => message;
  const request = Buffer.from(bytes);
  const deadline = Date.now() + DEADLINE_MS;
  const call = (): Promise<string> =>
    new Promise((resolve) => {
      channel.makeUnaryRequest(path, asIs, asIs, request, new Metadata(), { deadline }, (error) =>
        resolve(rpcFailure(error)?.code ?? "OK"),
      );
    });
  const outcomes = await Promise.all(Array.from({ length: atOnce }, call));
  channel.close();
  return [...new Set(outcomes)];
}

export const largeRequests: Benchmark = async () => {
  await using ready = await bringUpSite(1);
  const { client, describe } = ready.running;
  const [{ id = "" } = {}] = await Array.fromAsync(listSwitches(client));
  const request = ComponentPowerControlRequest.fromJSON({
    switch_ids: { ids: [{ id }] },
    action: "SYSTEM_POWER_CONTROL_FORCE_OFF",
    bypass_state_controller: true,
  });
  const secondsSince = (start: number): number => rounded((performance.now() - start) / 1000, 2);

  async function powerOff(): Promise<number> {
    const startedAt = performance.now();
    const [result] = (await client.forge.componentPowerControl(request)).results;
    if (!result?.status.endsWith("SUCCESS")) throw new Error(`a power-off was refused: ${result?.error}`);
    return secondsSince(startedAt);
  }

  async function measure(load: Load): Promise<Record<string, unknown> & { line: string }> {
    const usage = await meter((await describe()).pids);
    const startedAt = performance.now();
    let seconds: number | undefined;
    const sending = send(client.address, load).finally(() => {
      seconds = secondsSince(startedAt);
    });
    let powerOffSeconds = 0;
    do {
      await sleep(100);
      powerOffSeconds = Math.max(powerOffSeconds, await powerOff());
    } while (seconds === undefined);
    const outcomes = await sending;
    const { cpuSeconds, peakMiB } = (await usage())["component-manager"] ?? {};
    const { title, atOnce } = load;
    const line = `  ${title}, ${atOnce} at once: ${outcomes.join(", ")} after ${seconds} s and ${cpuSeconds} s of CPU; peak so far ${peakMiB} MiB; slowest power-off ${powerOffSeconds} s`;
    return { title, atOnce, outcomes, seconds, cpuSeconds, peakMiB, powerOffSeconds, line };
  }

  const idlePowerOffSeconds = await powerOff();
  const results = await Array.fromAsync(loads(id), measure);
  return {
    figures: { idlePowerOffSeconds, loads: results.map(({ line: _, ...figures }) => figures) },
    lines: [`  a power-off by itself takes ${idlePowerOffSeconds} s`, ...results.map(({ line }) => line)],
  };
};
