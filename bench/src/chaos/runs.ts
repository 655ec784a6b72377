import type { Benchmark } from "../benchmark.ts";
import { runFailovers } from "./failover.ts";
import { runFaults } from "./fault-run.ts";
import { FAULTS, type Fault, serviceNames } from "./faults.ts";
import { startNatsCluster } from "./nats-cluster.ts";
import { serverFaults } from "./server-faults.ts";
import { swappedAddresses } from "./swapped-addresses.ts";

/** 504 switches. */
const RACKS = 56;

export const chaos: Benchmark = async ({ seed, racks = RACKS, faults = 250 }) => {
  await using servers = serverFaults();
  const all = [...FAULTS, swappedAddresses(), ...servers.faults];
  return await runFaults({ seed, racks, count: faults, faults: all, prepare: servers.prepare });
};

export const cluster: Benchmark = async ({ seed, racks = RACKS, faults = 100 }) => {
  await using servers = await startNatsCluster();
  const before = async (injected: number): Promise<void> => {
    if (injected === Math.floor(faults / 3)) await servers.loseLeader();
  };
  return await runFaults({
    seed,
    racks,
    count: faults,
    faults: [...FAULTS, swappedAddresses()],
    nats: servers.nats,
    before,
  });
};

export const failover: Benchmark = ({ seed, racks = RACKS, faults = 100 }) =>
  runFailovers({ seed, racks, count: faults });

/** Shows that the checker can fail. */
export const failoverUnheld: Benchmark = ({ seed, racks = RACKS, faults = 100 }) =>
  runFailovers({ seed, racks, count: faults, isHoldOff: true });

/** Each stop waits for the new process, and takes the oldest replica of the next service. */
function rollingStop(): Fault {
  let turn = 0;
  return {
    name: "stop a service gracefully",
    weight: 1,
    async strike({ running }) {
      const names = await serviceNames(running);
      const round = Math.floor(turn / names.length);
      await running.replace(names[turn++ % names.length] as string, "SIGTERM", round % 2);
      return true;
    },
  };
}

export const rolling: Benchmark = ({ seed, racks = RACKS, faults = 64 }) =>
  runFaults({ seed, racks, count: faults, faults: [rollingStop()], isGraceful: true });
