// The engine and the peer each run in a process of their own, which answers one request at a time.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startPostgres, startWatchdog, type Watchdog, watchChild } from "@signalbox/servers";

export const STEPS = 11;

export interface Worker<Request> extends AsyncDisposable {
  ask(order: Request): Promise<unknown>;
}

/** Resolves once the worker has said that it is ready. */
export async function startWorker<Request extends object>(file: string, setup: object): Promise<Worker<Request>> {
  const forked = fork(join(import.meta.dirname, file), { stdio: ["ignore", "ignore", "inherit", "ipc"] });
  const child = await watchChild(forked, "SIGKILL");
  const ended = async (): Promise<never> => {
    throw new Error(`${file} ended (${await child.exited})`);
  };
  async function ask(message: object): Promise<unknown> {
    forked.send(message);
    return (await Promise.race([once(forked, "message"), ended()]))[0];
  }
  await ask(setup);
  return { ask, [Symbol.asyncDispose]: () => child.stop() };
}

/** The worker's side: `setUp` gets the first message, and the function that it returns gets each later one. */
export async function serveRequests<Setup, Request>(
  setUp: (setup: Setup) => Promise<(order: Request) => Promise<number>>,
): Promise<void> {
  process.on("disconnect", () => process.exit());
  const [setup] = await once(process, "message");
  const carryOut = await setUp(setup);
  process.on("message", async (order: Request) => process.send?.(await carryOut(order)));
  process.send?.("ready");
}

/** The same PostgreSQL as `up` starts, with fsync on. */
export async function privatePostgres(owned: AsyncDisposableStack): Promise<{ url: string; watchdog: Watchdog }> {
  const { path } = owned.use(await mkdtempDisposable(join(tmpdir(), "signalbox-bench-")));
  const watchdog = owned.adopt(await startWatchdog(path), ({ close }) => close());
  const { url } = owned.adopt(await startPostgres(watchdog, { fsync: true }), ({ stop }) => stop());
  return { url, watchdog };
}
