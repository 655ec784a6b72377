// A Kea that the site runs itself. The adapter works beside it, through its control socket, one file and its log.
import { resolve } from "node:path";
import { errorMessage } from "@signalbox/model";
import pLimit from "p-limit";
import { repeat } from "../repeat.ts";
import type { DhcpServer, Listener } from "../server.ts";
import { checkClassFile, loadClass, runningConfig } from "./class-file.ts";
import { type ClientClass, checkSetUp, dropClass, Misconfigured } from "./config.ts";
import { controlAt } from "./control.ts";
import { leaseReader } from "./leases.ts";
import { refusalReader } from "./packet-log.ts";
import { openTail, type Tail } from "./tail.ts";

const READ_LOG_EVERY_MS = 250;
const WATCH_EVERY_MS = 1_000;
const TESTED_VERSION = "2.2.";

export interface KeaOptions {
  /** The path of Kea's control socket. */
  socket: string;
  /** The file that Kea's `client-classes` includes. */
  classFile: string;
}

/** Rejects unless Kea runs and is set up for the adapter. Later, a Kea that is away is waited for. */
export async function openKea(options: KeaOptions, { log, onRefusal }: Listener): Promise<DhcpServer> {
  const control = controlAt(options.socket);
  const classFile = resolve(options.classFile);
  const failure = Promise.withResolvers<never>();
  failure.promise.catch(() => {});
  const oneAtATime = pLimit(1);
  let wanted: ClientClass | undefined;
  let tail: Tail | undefined;
  let inspectedAt = 0;

  function inTurn(work: () => Promise<void>): Promise<void> {
    return oneAtATime(work).catch((error: unknown) => {
      if (error instanceof Misconfigured) failure.reject(error);
      throw error;
    });
  }

  function newReader(): (piece: string) => void {
    const refusedIn = refusalReader();
    return (piece) => refusedIn(piece).forEach(onRefusal);
  }

  async function inspect(): Promise<void> {
    const startedAt = performance.now();
    const { packetLog } = checkSetUp(await runningConfig(control), await control("list-commands"), classFile);
    if (packetLog !== tail?.path) {
      await tail?.close();
      tail = await openTail(packetLog, newReader).catch((error: unknown) => {
        throw new Misconfigured(`cannot read Kea's packet log: ${errorMessage(error)}`);
      });
    }
    if (wanted) await loadClass(control, classFile, wanted, log);
    inspectedAt = startedAt;
  }

  /** Whoever restarts or reloads Kea may have changed anything. `reload` counts the seconds since either. */
  async function inspectIfReloaded(): Promise<void> {
    const { reload } = await control<{ reload: number }>("status-get");
    if (reload * 1000 <= performance.now() - inspectedAt) await inspect();
  }

  await checkClassFile(classFile);
  const { extended } = await control<{ extended: string }>("version-get");
  if (!extended.startsWith(TESTED_VERSION))
    log.warn(`the adapter is tested with Kea ${TESTED_VERSION}x only, and may miss refusals in another version's log`);
  await inspect();

  const stopping = new AbortController();
  const loop = (everyMs: number, activity: string, step: () => Promise<void>): Promise<void> =>
    repeat({ log, signal: stopping.signal, everyMs }, activity, () => inTurn(step));
  const loops = [
    loop(WATCH_EVERY_MS, "watch Kea", inspectIfReloaded),
    loop(READ_LOG_EVERY_MS, "read Kea's packet log", async () => tail?.read()),
  ];
  return {
    leases: leaseReader(control),
    suppress(macs) {
      wanted = dropClass(macs);
      return inTurn(inspect);
    },
    failed: failure.promise,
    async stop() {
      stopping.abort();
      await Promise.all(loops);
      // A load that is under way ends first, since it may have to put Kea's configuration back.
      await oneAtATime(async () => tail?.close());
    },
  };
}
