import { jetstreamManager } from "@nats-io/jetstream";
import { LIFECYCLE_STREAM } from "@signalbox/model";
import { enqueue, siteOutbox } from "@signalbox/store";
import { startServers, type TestServers } from "@signalbox/testing";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { climb, published, rungEvent } from "./ladder.fixture.ts";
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
