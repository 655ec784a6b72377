import { once } from "node:events";
import { createServer } from "node:net";
import { foreignText } from "@signalbox/model";
import { describe, expect, onTestFinished, test } from "vitest";
import { refusal } from "./client.ts";
import { NoConnection, SwitchFault } from "./fault.ts";
import { leakageReport, readLeakage } from "./leakage.ts";
import { probePort } from "./port.ts";
import { readStatus, summariseStatus } from "./status.ts";

const clean = (text: string) => foreignText(text, ["hunter2"]);
const classes = ({ alerts }) => alerts.map(({ target, classifications }) => [target, classifications[1]]);

describe("H20 leak sensors", () => {
  test("are dry, wet or failed, whatever the letter case", () => {
    const body = { a: { state: "OK" }, b: { state: " Leak" }, c: null, d: { state: "N/A" }, e: { state: 0 } };
    const report = leakageReport(body, clean);
    expect(report.successes).toEqual([{ id: "NvueLeakage", target: "a" }]);
    expect(classes(report)).toEqual([["b", "Leak"], ...["c", "d", "e"].map((name) => [name, "SensorFailure"])]);
  });

  test("that do not exist are one success, and no data is one failure", () => {
    expect(leakageReport({}, clean)).toMatchObject({ successes: [{ id: "NvueLeakage" }], alerts: [] });
    for (const body of [null, [], "ok"])
      expect(classes(leakageReport(body, clean))).toEqual([[undefined, "SensorFailure"]]);
  });

  test("in any number keep the report small and fit to store, and lose no leak", () => {
    const broken = Array.from({ length: 5000 }, (_, index) => [`${index}\0hunter2${"x".repeat(500)}`, null]);
    const report = leakageReport(Object.fromEntries([...broken, ["last", { state: "leak" }]]), clean);
    expect(classes(report)[0]).toEqual(["last", "Leak"]);
    expect(JSON.stringify(report).length).toBeLessThan(30_000);
    expect(JSON.stringify(report)).not.toMatch(/hunter2|\\u0000/);
  });

  test("on an NVOS without the path give no report", async () => {
    const read = (path) => Promise.reject(new SwitchFault(...refusal(404, "{}", path)));
    expect(await readLeakage({ clean, read })).toBeUndefined();
  });
});

describe("H25 the parts of a switch", () => {
  test("are counted by state, and a word that is not known is never the good one", () => {
    const { counts, details } = summariseStatus(
      {
        health: { status: "Not OK", issues: { PSU1: {} } },
        reboot: { reason: "Power Loss" },
        applications: { "nmx-controller": { status: "not ok" }, "nmx-telemetry": { status: "ok" } },
        partitions: { 1: { health: "degraded", "num-gpus": "8" }, 2: { health: "splendid", "num-gpus": 64 } },
        temperatures: { a: { current: "43.50", state: "ok" }, b: { current: "N/A" } },
        environment: { FAN_STATUS: { state: "amber" } },
        interfaces: {
          acp1: { type: "nvl", link: { state: { up: {} }, diagnostics: { 0: {} } } },
          acp2: { type: "nvl", link: { state: "down", diagnostics: { 2: {} } } },
          acp3: { type: "nvl" },
          eth1: { type: "eth", link: { state: "down" } },
        },
      },
      clean,
    );
    expect(counts).toEqual({
      system: { not_ok: 1 },
      application: { ok: 1, not_ok: 1 },
      partition: { degraded: 1, unknown: 1 },
      port: { up: 1, down: 1, unknown: 1 },
      port_diagnostics: { ok: 1, not_ok: 1, unknown: 1 },
      fan_light: { not_ok: 1 },
      temperature: { ok: 1, unknown: 1 },
    });
    const unwell = { system: ["PSU1"], port: ["acp2", "acp3"] };
    expect(details).toMatchObject({ unwell, gpus: 72, hottestCelsius: 43.5, rebootReason: "Power Loss" });
  });

  test.each([
    [new SwitchFault("Unreachable", "500"), 8],
    [new SwitchFault("LoginRefused", "401"), 3],
    [new NoConnection("gone"), 3],
  ])("after %s at the third path, %i paths have been asked", async (fault, asked) => {
    let count = 0;
    const read = async () => (++count === 3 ? Promise.reject(fault) : { status: "OK" });
    const { counts } = await readStatus({ clean, read });
    expect([count, counts.system, counts.application]).toEqual([asked, { ok: 1 }, undefined]);
  });
});

describe("H26 a TCP probe", () => {
  async function listen(serve) {
    const server = createServer((socket) => serve(socket.on("error", () => {}).resume())).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    return { host: "127.0.0.1", port: server.address().port, server };
  }
  const SWITCH = { host: "127.0.0.2", port: 443 };

  test("tells an open port from a closed one, and a dead proxy from either", async () => {
    const { server, ...address } = await listen(() => {});
    expect(await probePort(address, undefined, 60_000)).toEqual({ kind: "open" });
    await once(server.close(), "close");
    expect(await probePort(address, undefined, 60_000)).toMatchObject({ kind: "closed" });
    expect(await probePort(SWITCH, address, 60_000)).toMatchObject({ kind: "unknown" });
  });

  test.each([
    ["HTTP/1.0 200 Connection established\r\n\r\n", "open"],
    ["HTTP/1.1 504 Gateway Timeout\r\n\r\n", "closed"],
    ["HTTP/1.1 403 Forbidden\r\n\r\n", "unknown"],
    ["SSH-2.0-OpenSSH_9.6\r\n", "unknown"],
    ["", "closed"],
  ])("through a proxy that answers %j is %s", async (answer, kind) => {
    const { host, port } = await listen((socket) =>
      socket.once("data", () => socket.write(answer.slice(0, 5), () => socket.end(answer.slice(5)))),
    );
    expect(await probePort(SWITCH, { host, port }, 60_000)).toMatchObject({ kind });
  });

  test("gives up on a proxy that never answers", async () => {
    const { host, port } = await listen(() => {});
    expect(await probePort(SWITCH, { host, port }, 100)).toMatchObject({
      why: expect.stringContaining("within 0.1 s"),
    });
  });
});
