// The engine and the peer each run in a process of their own, which takes one order at a time and answers it.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openTether, startPostgres, type Tether, watchChild } from "@signalbox/servers";

export const STEPS = 11;

export interface Worker<Order> extends AsyncDisposable {
  ask(order: Order): Promise<unknown>;
}

/** Resolves once the worker has said that it is ready. */
export async function startWorker<Order extends object>(file: string, setup: object): Promise<Worker<Order>> {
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
export async function serveOrders<Setup, Order>(
  setUp: (setup: Setup) => Promise<(order: Order) => Promise<number>>,
): Promise<void> {
  process.on("disconnect", () => process.exit());
  const [setup] = await once(process, "message");
  const carryOut = await setUp(setup);
  process.on("message", async (order: Order) => process.send?.(await carryOut(order)));
  process.send?.("ready");
}

/** The same PostgreSQL as `up` starts, with fsync on. */
export async function privatePostgres(owned: AsyncDisposableStack): Promise<{ url: string; tether: Tether }> {
  const { path } = owned.use(await mkdtempDisposable(join(tmpdir(), "signalbox-bench-")));
  const tether = owned.adopt(await openTether(path), ({ close }) => close());
  const { url } = owned.adopt(await startPostgres(tether, { fsync: true }), ({ stop }) => stop());
  return { url, tether };
}
