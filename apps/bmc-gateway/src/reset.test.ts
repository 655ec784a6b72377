import { fork } from "node:child_process";
import { once } from "node:events";
import { FaultKind } from "@signalbox/simulator";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { FACTORY_RESET_BMC, RESTART_SYSTEM, startSimulatedRig } from "./gateway.fixture.ts";
import { certificate, LOGIN, startOtherBmc } from "./other-bmc.fixture.ts";

let rig: Awaited<ReturnType<typeof startSimulatedRig>>;
beforeAll(async () => {
  rig = await startSimulatedRig();
});
afterAll(() => rig.stop());

describe.each([
  { rule: "S66", kind: RESTART_SYSTEM, rpc: "ComputerSystem.Reset", count: "restarts" },
  { rule: "S70", kind: FACTORY_RESET_BMC, rpc: "Manager.ResetToDefaults", count: "bmcResets" },
])("$rule $rpc with two replicas", ({ kind, rpc, count }) => {
  beforeAll(async () => {
    const replicas = [await rig.startGateway(), await rig.startGateway()];
    return () => Promise.all(replicas.map(({ stop }) => stop()));
  });

  test("a key that is asked for many times at once reaches the tray once", async () => {
    const { bmc, state } = await rig.nextTray();
    const answers = await Promise.all(Array.from({ length: 8 }, () => rig.reset(bmc, kind, bmc.mac)));
    for (const { outcome } of answers) expect(["completed", "in_flight"]).toContain(outcome);
    expect((await rig.reset(bmc, kind, bmc.mac)).outcome).toBe("completed");
    expect(await state()).toMatchObject({ restarts: 0, bmcResets: 0, failedLogins: 0, [count]: 1 });
  });

  test("X06 a reply that is cut is an unknown outcome, and stays one", async () => {
    const { bmc, fault, state } = await rig.nextTray();
    await fault(FaultKind.BMC_REPLY_CUT, { times: 1 });
    const first = await rig.reset(bmc, kind, bmc.mac);
    expect(first).toEqual({ outcome: "unknown", message: expect.stringMatching(/may have been carried out/) });
    expect(await rig.reset(bmc, kind, bmc.mac)).toEqual(first);
    expect((await state())[count]).toBe(1);
  });

  test("a rejection frees the key, and a busy answer or a stray 401 is waited out", async () => {
    const { bmc, fault, state } = await rig.nextTray();
    expect((await rig.reset({ ...bmc, ip: "" }, kind, bmc.mac)).outcome).toBe("incomplete");
    expect((await rig.reset({ ...bmc, loginPaths: [] }, kind, bmc.mac)).outcome).toBe("incomplete");
    await fault(FaultKind.BMC_BUSY, { rpc, message: "3600", times: 1 });
    expect((await rig.reset(bmc, kind, bmc.mac)).outcome).toBe("rejected");
    await fault(FaultKind.BMC_BUSY, { rpc, message: "0", times: 1 });
    await fault(FaultKind.BMC_STRAY_401, { rpc });
    expect((await rig.reset(bmc, kind, bmc.mac)).outcome).toBe("completed");
    expect(await state()).toMatchObject({ [count]: 1, bmcSessions: 0 });
  });

  test("a task's verdict is read from the task, since its monitor says 204 either way", async () => {
    const [good, bad] = [await rig.nextTray(), await rig.nextTray()];
    await good.fault(FaultKind.BMC_TASK);
    await bad.fault(FaultKind.BMC_TASK, { message: "The flash is worn out." });
    expect(await Promise.all([rig.reset(good.bmc, kind), rig.reset(bad.bmc, kind)])).toEqual([
      { outcome: "completed", message: "" },
      { outcome: "failed", message: expect.stringMatching(/Exception: The flash is worn out/) },
    ]);
  });

  test("X30 a reset that is withheld is not sent, but its recorded outcome is given", async () => {
    const { bmc, state } = await rig.nextTray();
    expect(await rig.reset(bmc, kind, bmc.mac, "held")).toEqual({ outcome: "rejected", message: "held" });
    expect((await state())[count]).toBe(0);
    await rig.reset(bmc, kind, bmc.mac);
    expect((await rig.reset(bmc, kind, bmc.mac, "held")).outcome).toBe("completed");
    expect((await state())[count]).toBe(1);
  });

  test("X43 a reset is not sent for a switch that has been removed", async () => {
    const { bmc, state } = await rig.nextTray();
    const answer = await rig.gateway.resetBmc({ bmc, kind, key: bmc.mac, withheldBecause: "" });
    expect(answer).toEqual({ outcome: "rejected", message: expect.stringContaining("held back") });
    expect((await state())[count]).toBe(0);
  });

  test("a key is never answered for another BMC", async () => {
    const [one, other] = [await rig.nextTray(), await rig.nextTray()];
    await rig.reset(one.bmc, kind, one.bmc.mac);
    await expect(rig.reset(other.bmc, kind, one.bmc.mac)).rejects.toThrow(/belongs to another reset/);
    await expect(rig.reset(other.bmc, kind, "")).rejects.toThrow(/needs a key/);
  });
});

describe("a gateway process", () => {
  /** Resolves when the process has sent a request to `path`, whose answer waits for `release`. */
  async function caughtAt(path, mac) {
    const device = await startOtherBmc(certificate(rig.servers.dir, "self"));
    onTestFinished(() => device[Symbol.asyncDispose]());
    const [arrived, released] = [Promise.withResolvers(), Promise.withResolvers()];
    device.intercept = (call) => {
      if (call.path !== path) return undefined;
      arrived.resolve();
      return released.promise;
    };
    const settings = { connect_to: undefined, port: device.port };
    const env = {
      ...process.env,
      TEST_SETTINGS: JSON.stringify(rig.servers.settings({ signalbox: { bmc: settings } })),
    };
    const child = fork(new URL("replica.fixture.ts", import.meta.url), { env, execArgv: [] });
    onTestFinished(() => child.kill("SIGKILL"));
    const exited = once(child, "exit");
    await once(child, "message");
    const bmc = await rig.enrol(mac, "127.0.0.1", LOGIN);
    const ask = () => rig.reset(bmc, FACTORY_RESET_BMC, mac);
    const answer = ask();
    answer.catch(() => {});
    await arrived.promise;
    return {
      device,
      child,
      exited,
      ask,
      answer,
      release: released.resolve,
      startAnother: () => rig.startGateway(settings),
    };
  }

  test("X06 killed after sending leaves the call in flight, then unknown, and never sends again", async () => {
    const { device, child, exited, ask, release, startAnother } = await caughtAt("do/wipe", "02:AC:00:00:00:01");
    child.kill("SIGKILL");
    await exited;
    release();
    await using _ = await startAnother();
    expect((await ask()).outcome).toBe("in_flight");
    await rig.servers.db.$client.query("update gateway.resets set deadline = now()");
    expect((await ask()).outcome).toBe("unknown");
    expect(device.posts()).toHaveLength(1);
  });

  test("killed before sending is replaced by one that sends once", async () => {
    const { device, child, exited, ask, release, startAnother } = await caughtAt("minders/1", "02:AC:00:00:00:02");
    child.kill("SIGKILL");
    await exited;
    release();
    await using _ = await startAnother();
    expect((await ask()).outcome).toBe("completed");
    expect(device.posts()).toHaveLength(1);
  });

  test("SIGTERM waits for a reset that has been sent, and rejects one that has not", async () => {
    const { device, child, exited, answer, release } = await caughtAt("do/wipe", "02:AC:00:00:00:03");
    const reading = Promise.withResolvers();
    device.intercept = () => reading.resolve() ?? "handled";
    const unsent = rig.reset(await rig.enrol("02:AC:00:00:00:04", "127.0.0.1", LOGIN), RESTART_SYSTEM);
    await reading.promise;
    child.kill("SIGTERM");
    expect(await unsent).toEqual({ outcome: "rejected", message: "the gateway is stopping" });
    release();
    expect((await answer).outcome).toBe("completed");
    expect(await exited).toEqual([0, null]);
  });
});
