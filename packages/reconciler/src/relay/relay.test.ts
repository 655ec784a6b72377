import { jetstreamManager } from "@nats-io/jetstream";
import { LIFECYCLE_STREAM } from "@signalbox/model";
import { enqueue, siteOutbox } from "@signalbox/store";
import { startServers, type TestServers } from "@signalbox/testing";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { climb, published, rungEvent } from "../ladder.fixture.ts";
import { startRelay } from "./relay.ts";

let servers: TestServers;
beforeAll(async () => {
  servers = await startServers();
});
afterAll(() => servers.stop());

function relay() {
  const stop = startRelay(servers.db, siteOutbox, servers.bus, servers.bus.log);
  onTestFinished(stop);
  return stop;
}

const commit = (messages) => enqueue(servers.db, siteOutbox, messages);
const arrives = (id: string, top: number) => expect.poll(() => published(servers, id)).toEqual(climb(id, top));
const LOCK_HOLDERS = `select pid from pg_locks where locktype = 'advisory'
  and database = (select oid from pg_database where datname = current_database())`;
const lockHolders = async () => (await servers.db.$client.query(LOCK_HOLDERS)).rows;

/** Commits one event after another for each object for as long as `upset` takes, and returns the last rung. */
async function climbDuring(ids: string[], upset: () => Promise<unknown>) {
  let rung = 0;
  const step = () => commit(ids.map((id) => rungEvent(id, rung + 1))).then(() => rung++);
  await step();
  await arrives(ids[0], 1);
  let isOver = false;
  const upsetting = upset().finally(() => {
    isOver = true;
  });
  // The stream keeps 250 events for an object.
  while (!isOver && rung < 200) await step();
  await upsetting;
  await step();
  return rung;
}

test("a backlog of several pages is published in each object's order", async () => {
  const ids = Array.from({ length: 11 }, (_, index) => `backlog-${index}`);
  await commit(ids.flatMap((id) => climb(id, 100)));
  relay();
  for (const id of ids) await arrives(id, 100);
});

test("an event that commits after one with a higher row number is not passed over", async () => {
  relay();
  await servers.db.transaction(async (tx) => {
    await enqueue(tx, siteOutbox, climb("slow", 1));
    await commit(climb("quick", 1));
    await arrives("quick", 1);
  });
  await arrives("slow", 1);
});

test("every event is published once and in order through a restart of NATS", async () => {
  const ids = ["restart-1", "restart-2"];
  relay();
  const top = await climbDuring(ids, servers.restartNats);
  for (const id of ids) await arrives(id, top);
});

test("every event is published once and in order when the relay stops and another takes over", async () => {
  const ids = ["handover-1", "handover-2"];
  const stopFirst = relay();
  await expect.poll(lockHolders).toHaveLength(1);
  relay();
  const top = await climbDuring(ids, stopFirst);
  for (const id of ids) await arrives(id, top);
});

test("every event is published once and in order when the relay loses its database session", async () => {
  const ids = ["cut-1", "cut-2"];
  relay();
  relay();
  const cut = () => servers.db.$client.query(`select pg_terminate_backend(pid) from (${LOCK_HOLDERS}) as holders`);
  const top = await climbDuring(ids, cut);
  for (const id of ids) await arrives(id, top);
  expect(await lockHolders()).toHaveLength(1);
});

test("events that NATS acknowledged and then lost are sent again with their ids, ahead of newer ones", async () => {
  relay();
  await commit(climb("lost", 3));
  await arrives("lost", 3);
  await (await jetstreamManager(servers.bus.events)).streams.delete(LIFECYCLE_STREAM);
  await servers.restartNats();
  await commit([rungEvent("lost", 4)]);
  await arrives("lost", 4);
});

/** Makes it look as if the object's first event had been published some seconds ago. */
function backdate(id: string, seconds: number) {
  const update = "update site.outbox set published_at = now() - make_interval(secs => $2) where message_id = $1";
  return servers.db.$client.query(update, [`${id}.1`, seconds]);
}

/** Runs a relay until it has published the object's first event. By then it has finished its replay. */
async function relayOneEvent(id: string) {
  const stop = relay();
  await commit(climb(id, 1));
  await arrives(id, 1);
  await stop();
}

async function keptForSeconds(id: string) {
  const { rows } = await servers.db.$client.query(
    "select extract(epoch from now() - published_at)::float as seconds from site.outbox where message_id = $1",
    [`${id}.1`],
  );
  return rows[0]?.seconds;
}

test("a relay that never runs for long still prunes what NATS has held for three minutes", async () => {
  await relayOneEvent("held-long");
  await relayOneEvent("held-briefly");
  await backdate("held-long", 200);
  await backdate("held-briefly", 60);
  await relayOneEvent("after-held");
  expect(await keptForSeconds("held-long")).toBeUndefined();
  // A replay must not restart the time of an event that NATS still has, or repeated replays would keep it for ever.
  expect(await keptForSeconds("held-briefly")).toBeGreaterThanOrEqual(60);
});

test("an old event that NATS has lost is sent again, and kept for another three minutes", async () => {
  await relayOneEvent("lost-old");
  await backdate("lost-old", 3_600);
  await (await jetstreamManager(servers.bus.events)).streams.delete(LIFECYCLE_STREAM);
  await relayOneEvent("after-lost");
  await arrives("lost-old", 1);
  expect(await keptForSeconds("lost-old")).toBeLessThan(180);
});
