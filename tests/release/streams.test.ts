// Streams and durable consumers that exist are never changed, so today's code must work with those that a release left.
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { type Bus, connectBus, consumeWakeUps, ensureLifecycleStream } from "@signalbox/bus";
import { JOBS_STREAM, jobSubject, LIFECYCLE_STREAM, PRIVILEGES, WAKE_STREAM, wakeSubject } from "@signalbox/model";
import { NATS_ADMIN, startNats, startWatchdog } from "@signalbox/servers";
import { createLogger } from "@signalbox/service";
import { expect, onTestFinished, test } from "vitest";
import { type PackedFolder, unpackFolder } from "./folders.fixture.ts";
import { RELEASES, readRecorded } from "./releases.fixture.ts";

const KINDS = Object.values(PRIVILEGES).flatMap(({ wakes }) => wakes);

async function busOn(files: PackedFolder): Promise<Bus> {
  const cleanUp = new AsyncDisposableStack();
  onTestFinished(() => cleanUp.disposeAsync());
  const { path: dir } = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-streams-")));
  await unpackFolder(dir, files);
  const watchdog = cleanUp.adopt(await startWatchdog(dir), ({ close }) => close());
  const { url, loginsOf } = cleanUp.adopt(await startNats(watchdog), ({ stop }) => stop());
  const bus = await connectBus({ url, ...loginsOf(NATS_ADMIN) }, "test", createLogger("test", "silent"));
  return cleanUp.adopt(bus, ({ close }) => close());
}

async function expectWakeUpsArrive(bus: Bus): Promise<void> {
  const woken = new Set<string>();
  const stops = KINDS.map((kind) => consumeWakeUps(bus, kind, async (id) => void woken.add(`${kind} ${id}`)));
  await expect.poll(async () => (await layoutOf(bus)).consumers.length).toBe(2 * KINDS.length);
  for (const kind of KINDS) {
    await jetstream(bus.internal).publish(wakeSubject(kind, "woken"));
    await jetstream(bus.internal).publish(jobSubject(kind, "job-ended"));
  }
  await expect
    .poll(() => [...woken])
    .toEqual(expect.arrayContaining(KINDS.flatMap((kind) => [`${kind} woken`, `${kind} job-ended`])));
  await Promise.all(stops.map((stop) => stop()));
}

/** `max_ack_pending` is left out. It only limits a backlog, and each loop also has a limit of its own. */
async function layoutOf(bus: Bus) {
  const [internal, events] = await Promise.all([jetstreamManager(bus.internal), jetstreamManager(bus.events)]);
  const streams = [(await events.streams.info(LIFECYCLE_STREAM)).config];
  const consumers = [];
  for (const stream of [WAKE_STREAM, JOBS_STREAM]) {
    streams.push((await internal.streams.info(stream)).config);
    consumers.push(
      ...(await Array.fromAsync(internal.consumers.list(stream))).map(({ config }) => ({ stream, ...config })),
    );
  }
  const comparable = ({ max_ack_pending: _limit, metadata: _ofTheServer, ...config }) => config;
  const inOrder = consumers.toSorted((a, b) => (a.stream + a.durable_name).localeCompare(b.stream + b.durable_name));
  return { streams: streams.map(comparable), consumers: inOrder.map(comparable) };
}

test.for(RELEASES)("the streams and consumers of %s deliver, and are like those made today", async (release) => {
  const { dataFolder } = readRecorded(release, "site.json.gz");
  const store = Object.entries(dataFolder).filter(([name]) => name.startsWith("nats/jetstream/"));
  const [old, fresh] = await Promise.all([busOn(Object.fromEntries(store)), busOn({})]);
  const left = await layoutOf(old);
  expect(left.consumers).not.toEqual([]);

  await ensureLifecycleStream(fresh);
  await Promise.all([old, fresh].map(expectWakeUpsArrive));
  const today = await layoutOf(fresh);
  expect(today.streams).toEqual(left.streams);
  expect(today.consumers).toEqual(expect.arrayContaining(left.consumers));
});
