// After a full disk, JetStream may hang or stay switched off while the server's process lives on. Only a restart cures that.
import { statfs } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { checkJetStream, connectBus } from "@signalbox/bus";
import type { Outage } from "@signalbox/model";
import { NATS_ADMIN, type NatsServer } from "@signalbox/servers";
import type { Logger } from "pino";

const PAUSE_MS = 2_000;
const FAILURES_BEFORE_RESTART = 3;
/** On a full disk the server could not start again, and the calls between services, which still pass, would stop too. */
const ROOM_BYTES = 16 * 2 ** 20;

/** Ends the private NATS whenever its JetStream is down, and the supervisor starts another. Returns what stops that. */
export async function reviveJetStream(nats: NatsServer, log: Logger): Promise<() => Promise<void>> {
  const login = { url: nats.url, ...nats.loginsOf(NATS_ADMIN) };
  const bus = await connectBus(login, "supervisor", log.child({}, { level: "silent" }));
  const stopping = new AbortController();
  const { signal } = stopping;
  let failures = 0;

  async function look(): Promise<void> {
    const watched = nats.process;
    const isDown = await checkJetStream(bus, { seesWakeUps: true, seesEvents: true, publishes: false }).then(
      () => false,
      ({ code }: Outage) => code === "jetStreamDown",
    );
    failures = isDown && watched === nats.process ? failures + 1 : 0;
    if (failures < FAILURES_BEFORE_RESTART || signal.aborted) return;
    const { bavail, bsize } = await statfs(nats.data);
    if (bavail * bsize < ROOM_BYTES)
      return log.error(`JetStream does not answer; free space on the disk of ${nats.data}`);
    log.error("JetStream does not answer; restarting NATS");
    failures = 0;
    await watched.stop();
  }

  const watching = (async () => {
    while (await sleep(PAUSE_MS, true, { signal }).catch(() => false))
      await look().catch((error: Error) => log.error(`cannot look after NATS: ${error.message}`));
  })();
  return async () => {
    stopping.abort();
    await bus.close();
    await watching;
  };
}
