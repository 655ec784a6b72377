import { join } from "node:path";
import { waitForEarlierProcess } from "@signalbox/servers";
import { moveToSmallDisk, type SmallDisk } from "../small-disk.ts";
import { awaitFrom } from "./cli.ts";
import type { RunningSite } from "./up.ts";

/** PostgreSQL's write-ahead log stays where it is. If its disk fills, the server crashes, which is another fault. */
const SERVERS = {
  postgres: { folder: "postgres/base", pidFile: "postgres/postmaster.pid" },
  nats: { folder: "nats", pidFile: "nats/nats.pid" },
};

/** Restarts a private server of an `up` on the folder `data`, with its data on a disk that can be filled. */
export async function giveSmallDisk(
  running: RunningSite,
  data: string,
  server: keyof typeof SERVERS,
): Promise<SmallDisk> {
  const { supervisor, describe } = running;
  const { folder, pidFile } = SERVERS[server];
  const [before] = (await describe()).pids[server] ?? [];
  // Frozen, the supervisor cannot start the server again too soon.
  process.kill(supervisor.pid, "SIGSTOP");
  const disk = await waitForEarlierProcess(join(data, pidFile), join(data, server), "SIGINT")
    .then(() => moveToSmallDisk(join(data, folder)))
    .finally(() => process.kill(supervisor.pid, "SIGCONT"));
  await awaitFrom(supervisor, async () => (await describe()).pids[server]?.find((pid) => pid !== before));
  return disk;
}
