import { startServers } from "@signalbox/testing";
import { expect, onTestFinished, test } from "vitest";
import { switchCalls } from "./calls.ts";

test("a power state that cannot be read is unknown, and the log says why", async () => {
  const logged = [];
  const servers = await startServers({ write: (line) => logged.push(JSON.parse(line)) });
  onTestFinished(servers.stop);
  const calls = Promise.withResolvers<ReturnType<typeof switchCalls>>();
  await servers.start("switch-controller", async (context) => calls.resolve(switchCalls(context)));

  expect(await (await calls.promise).getPower({ switchId: "sw-1" })).toEqual({ powerState: "unknown" });
  const msg = expect.stringMatching(/^cannot read the power state: .*component-manager/);
  expect(logged).toContainEqual(expect.objectContaining({ level: "warn", id: "sw-1", msg }));
});
