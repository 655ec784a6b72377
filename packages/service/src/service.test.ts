import { afterAll, beforeAll, expect, test } from "vitest";
import { startServers, type TestServers } from "../../testing/src/index.ts";

let servers: TestServers;
beforeAll(async () => {
  servers = await startServers();
});
afterAll(() => servers.stop());

test("a service stops in the reverse order of its start, with the database still open", async () => {
  const steps = [];
  const service = await servers.start("example", async ({ db, onStop, listensOn }) => {
    onStop(async () => void steps.push((await db.$client.query("select 'first' as step")).rows[0].step));
    onStop(() => void steps.push("second"));
    listensOn("api", "127.0.0.1:1");
  });
  expect(service.addresses).toEqual({ api: "127.0.0.1:1" });
  await service.checkReady();

  await service.stop();
  expect(steps).toEqual(["second", "first"]);
  await expect(service.checkReady()).rejects.toThrow("NATS is not connected");
});

test("a start that fails half way undoes what it had done", async () => {
  let isUndone = false;
  const starting = servers.start("example", async ({ onStop }) => {
    onStop(() => {
      isUndone = true;
    });
    throw new Error("the port is taken");
  });
  await expect(starting).rejects.toThrow("the port is taken");
  expect(isUndone).toBe(true);
});

test("a refused login to NATS is reported without the password", async () => {
  const starting = servers.start("example", async () => {}, {
    signalbox: { nats: { events: { password: "hunter2" } } },
  });
  await expect(starting).rejects.toThrow(/^cannot connect to NATS: '?Authorization Violation'?$/);
});
