// Faults of the private servers that leave their processes running: a database that goes silent, and disks that fill.
import { readFile } from "node:fs/promises";
import { canMakeSmallDisk, type SmallDisk } from "@signalbox/testing";
import { giveSmallDisk, type RunningSite, type SimulatedSite } from "@signalbox/testing/site";
import { type Fault, signal } from "./faults.ts";

/** The longer ones outlast the time after which a service gives up on a connection. */
const SILENCE_MS = [2_000, 30_000] as const;
const FULL_MS = [1_000, 15_000] as const;

export interface ServerFaults extends AsyncDisposable {
  faults: Fault[];
  /** For the run's `prepare`. The site must have stopped before this is disposed of, since its data goes too. */
  prepare(running: RunningSite, site: SimulatedSite): Promise<void>;
}

/** Freezes the server and then each of its children, which hold the connections. */
const silenceDatabase: Fault["strike"] = async ({ running, random, undoAfter }) => {
  const [server] = (await running.describe()).pids.postgres ?? [];
  if (server === undefined || !signal(server, "SIGSTOP")) return false;
  const listed = await readFile(`/proc/${server}/task/${server}/children`, "utf8").catch(() => "");
  const children = (listed.match(/\d+/g) ?? []).map(Number);
  for (const pid of children) signal(pid, "SIGSTOP");
  undoAfter(random.between(...SILENCE_MS), () => [...children, server].map((pid) => signal(pid, "SIGCONT")));
  return true;
};

export function serverFaults(): ServerFaults {
  const owned = new AsyncDisposableStack();
  const disks = new Map<string, SmallDisk>();

  function filling(server: string): Fault["strike"] {
    return async ({ random, undoAfter }) => {
      const disk = disks.get(server);
      if (!disk) return false;
      await disk.fill();
      undoAfter(random.between(...FULL_MS), disk.free);
      return true;
    };
  }

  return {
    faults: [
      { name: "silence PostgreSQL", weight: 2, strike: silenceDatabase },
      { name: "fill PostgreSQL's disk", weight: 2, strike: filling("postgres") },
      { name: "fill NATS's disk", weight: 2, strike: filling("nats") },
    ],
    async prepare(running, { data }): Promise<void> {
      if (!(await canMakeSmallDisk()))
        return console.error("No disk will be filled, because this user cannot mount a small one.");
      for (const server of ["nats", "postgres"] as const)
        disks.set(server, owned.use(await giveSmallDisk(running, data, server)));
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
