import { ComponentServiceService } from "@signalbox/proto/internal";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { startServers, type TestServers } from "../../testing/src/index.ts";
import { busClient, ServiceUnavailable, serveRequests } from "./requests.ts";

let servers: TestServers;
beforeAll(async () => {
  servers = await startServers();
});
afterAll(() => servers.stop());

const service = { getPower: ComponentServiceService.getPower };
const ask = (switchId: string, timeoutMs = 30_000) =>
  busClient(servers.bus, service, { name: "peer", timeoutMs }).getPower({ switchId });
const echo = async ({ switchId }) => ({ powerState: switchId });

async function serve(getPower) {
  const stop = await serveRequests(servers.bus, service, { getPower });
  onTestFinished(stop);
  return stop;
}

test("each request is answered by one of the replicas", async () => {
  const replicas = [vi.fn(echo), vi.fn(echo)];
  await Promise.all(replicas.map(serve));
  const ids = Array.from({ length: 60 }, (_, index) => `sw-${index}`);
  expect((await Promise.all(ids.map((id) => ask(id)))).map(({ powerState }) => powerState)).toEqual(ids);
  const [first, second] = replicas.map(({ mock }) => mock.calls.length);
  expect(first + second).toBe(60);
  expect(Math.min(first, second)).toBeGreaterThan(0);
});

test("a service that is not running is named as such", async () => {
  await expect(ask("a")).rejects.toStrictEqual(new ServiceUnavailable("peer is not running"));
});

test("a handler's error reaches the caller, on one line", async () => {
  await serve(() => Promise.reject(new Error("no\r\ndatabase in Zürich")));
  await expect(ask("a")).rejects.toStrictEqual(new ServiceUnavailable("peer: no database in Zürich"));
});

test("a message too large for the bus is an error, in either direction", async () => {
  const huge = "x".repeat((servers.bus.internal.info?.max_payload ?? 0) + 1);
  await serve(async () => ({ powerState: huge }));
  await expect(ask("a")).rejects.toThrow(/^peer: .*max_payload/);
  await expect(ask(huge)).rejects.toThrow(/^peer cannot be reached: .*max_payload/);
});

test("X14 a request that hangs ends at its deadline, and holds up no other", async () => {
  const gate = Promise.withResolvers();
  await serve((request) => (request.switchId === "hung" ? gate.promise : echo(request)));
  await expect(ask("hung", 50)).rejects.toThrow("peer did not answer within 0.05 s");
  expect(await ask("b")).toEqual({ powerState: "b" });
  gate.resolve({ powerState: "late" });
});

test("stopping takes no new request, and waits for the answers under way", async () => {
  const gate = Promise.withResolvers();
  const handler = vi.fn(() => gate.promise);
  const stop = await serve(handler);
  const underWay = ask("a");
  await expect.poll(() => handler).toHaveBeenCalled();

  const stopped = vi.fn();
  const stopping = stop().then(stopped);
  await expect(ask("b")).rejects.toThrow("peer is not running");
  expect(stopped).not.toHaveBeenCalled();
  gate.resolve({ powerState: "on" });
  await stopping;
  expect(await underWay).toEqual({ powerState: "on" });
});

test("a service answers again after NATS has restarted", async () => {
  await serve(echo);
  await servers.restartNats();
  await expect.poll(() => ask("a", 500)).toEqual({ powerState: "a" });
});
