import { expect, onTestFinished, test } from "vitest";
import { startServers } from "./servers.ts";

test("each caller gets a database of its own", async () => {
  const [first, second] = await Promise.all([startServers(), startServers()]);
  onTestFinished(() => Promise.all([first.stop(), second.stop()]));
  await first.db.$client.query("create table mine ()");
  await expect(second.db.$client.query("select from mine")).rejects.toThrow("does not exist");
});

test("a service gets merged settings, outlives a restart of NATS, and stops with the rest", async () => {
  const servers = await startServers();
  const seen = [];
  const service = await servers.start(
    "example",
    async ({ settings, onStop }) => {
      seen.push(settings.signalbox.bmc.port);
      onStop(() => void seen.push("stopped"));
    },
    { signalbox: { bmc: { port: 8443 } } },
  );
  await servers.restartNats();
  await expect.poll(() => servers.bus.interruptions() > 0 && service.checkReady()).toBeUndefined();
  await servers.stop();
  expect(seen).toEqual([8443, "stopped"]);
});
