// The NVUE client against the simulator, with mutual TLS.
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createConnector, openClient, refusal } from "@signalbox/nvue";
import { parseAddress } from "@signalbox/service/settings";
import { connectSimulator, FaultKind, generateSite, JobKind, startSimulator } from "@signalbox/simulator";
import { afterAll, describe, expect, test } from "vitest";
import { installCertificates } from "./certificates.fixture.ts";
import { agreeOn, applyAndSave, readTrees } from "./revisions.ts";

const folder = await mkdtempDisposable(join(tmpdir(), "signalbox-nvue-"));
const simulator = await startSimulator({ tlsDir: folder.path });
const sim = connectSimulator(simulator.addresses.control);
const connectors = [];
afterAll(async () => {
  for (const connector of connectors) connector.close();
  sim.close();
  await simulator.stop();
  await folder.remove();
});

const [factoryFresh, ...unused] = generateSite(3).switches;
await sim.addSwitches([factoryFresh, ...unused]);
await sim.configure({ certificateLifeSeconds: 3600, jobDurations: [{ kind: JobKind.NVUE_APPLY, milliseconds: 90 }] });
await installCertificates(simulator.addresses.rms, folder.path, unused);

const NTP = ["/system/ntp"];
const ADD = [{ path: "/system/ntp", body: { server: { "192.0.2.1": {} } } }];
const ntp = (edits) => ({ paths: NTP, keys: ["server"], edits });
const SET = JSON.stringify({ system: { ntp: { server: { "192.0.2.1": {} } } } });

async function aSwitch({ spec = unused.pop(), faults = [], password = spec.nvosPassword, ...settings } = {}) {
  for (const fault of faults) await sim.injectFault({ ...fault, bmcMac: spec.bmcMac });
  const nvue = {
    tls: "ca",
    ca_file: join(folder.path, "ca.crt"),
    client_cert: join(folder.path, "tls.crt"),
    client_key: join(folder.path, "tls.key"),
    proxy: parseAddress(simulator.addresses.nvue),
    timeout: 20_000,
    ...settings,
  };
  const connector = await createConnector({ signalbox: { nvue, backend: { nvue_port: 0 } } });
  connectors.push(connector);
  const host = { ip: spec.nvosIp, name: "sw" };
  const client = openClient(connector, host, { username: spec.nvosUsername, password });
  return { client, certificate: () => connector.certificate(host), device: () => sim.getSwitch(spec.bmcMac) };
}

const fault = (reason, text) => ({ reason, message: expect.stringContaining(text) });

describe.concurrent("a write", () => {
  test.each([
    ["an ordinary switch", []],
    ["a build that saves by itself, wraps revisions and saves only by id", [{ kind: FaultKind.NVUE_OTHER_BUILD }]],
    [
      "polls that fail",
      [
        { kind: FaultKind.NVUE_POLL_CUT, times: 1 },
        { kind: FaultKind.NVUE_POLL_ERROR, times: 2 },
      ],
    ],
    ["a warning", [{ kind: FaultKind.NVUE_WARNING }]],
  ])("is applied and saved, and changes nothing the second time, with %s", async (_, faults) => {
    const { client, device } = await aSwitch({ faults });
    for (const edits of [ADD, ADD, []]) await applyAndSave(client, ntp(edits));
    expect(await device()).toMatchObject({ appliedJson: SET, startupJson: SET, nvueApplies: 1 });
  });

  test.each([
    [FaultKind.NVUE_INVALID, fault("Rejected", "invalid: Config invalid (system: the switch says no)")],
    [FaultKind.NVUE_APPLY_FAILS, fault("ApplyFailed", "apply_fail: the switch says no")],
  ])("that meets %s fails in the switch's words, and the next one works", async (kind, wanted) => {
    const { client, device } = await aSwitch({ faults: [{ kind, times: 1, message: "the switch says no" }] });
    await expect(applyAndSave(client, ntp(ADD))).rejects.toMatchObject(wanted);
    expect((await device()).appliedJson).toBe("{}");
    await applyAndSave(client, ntp(ADD));
  });

  test("of a bad value is rejected when it is staged", async () => {
    const edits = [{ path: "/system/dns", body: { server: { name: {} } } }];
    const { client } = await aSwitch();
    await expect(applyAndSave(client, ntp(edits))).rejects.toMatchObject(
      fault("Rejected", "400, Bad Request: 'name' is not allowed"),
    );
  });

  test("that never ends has an unknown outcome", async () => {
    const { client } = await aSwitch({ faults: [{ kind: FaultKind.NVUE_APPLY_STUCK }] });
    await expect(applyAndSave(client, ntp(ADD), { applyMs: 300 })).rejects.toMatchObject(
      fault("OutcomeUnknown", "still in the state"),
    );
  });

  test("is saved though somebody else changes another key of its subtree just afterwards", async () => {
    const spec = unused.pop();
    const { client } = await aSwitch({ spec });
    async function send(method, path, body) {
      const reply = await client.send(method, path, body);
      if (body?.state === "save")
        await sim.changeSwitch({ bmcMac: spec.bmcMac, configJson: '{"system":{"timezone":"Etc/GMT+1"}}' });
      return reply;
    }
    const edits = [{ path: "/system", body: { hostname: "mine" } }];
    const write = { paths: ["/system"], keys: ["hostname"], edits };
    const { applied } = await applyAndSave({ ...client, send }, write, { applyMs: 30_000, saveMs: 100 });
    expect(applied["/system"]).toMatchObject({ hostname: "mine", timezone: "Etc/GMT+1" });
  });

  test("whose save is lost has failed, and a save alone repairs it", async () => {
    const { client, device } = await aSwitch({ faults: [{ kind: FaultKind.NVUE_SAVE_LOST, times: 1 }] });
    const writing = applyAndSave(client, ntp(ADD), { applyMs: 30_000, saveMs: 100 });
    await expect(writing).rejects.toMatchObject(fault("ApplyFailed", "not seen to be saved"));
    await applyAndSave(client, ntp([]));
    expect((await device()).startupJson).toBe(SET);
  });
});

describe.concurrent("a connection", () => {
  test.each([
    ["is self-signed", { spec: factoryFresh }, "does not verify"],
    ["names another host", { server_name: "other.example" }, "does not name other.example"],
  ])("carries no login to a switch whose certificate %s, though that can be read", async (_, given, words) => {
    const { client, device, certificate } = await aSwitch(given);
    await expect(readTrees(client, NTP, "applied")).rejects.toMatchObject(fault("Untrusted", words));
    expect((await certificate()).notAfter.getTime()).toBeGreaterThan(Date.now());
    expect((await device()).nvueRequests).toBe(0);
  });

  test("shows each switch's own certificate, even without a client certificate", async () => {
    const { client, device, certificate } = await aSwitch({ client_cert: undefined, client_key: undefined });
    const { notBefore, notAfter } = await certificate();
    expect([notAfter, notAfter - notBefore]).toEqual([(await device()).certificateExpiresAt, 3_600_000]);
    await expect(readTrees(client, NTP, "applied")).rejects.toMatchObject(
      fault("Untrusted", "signalbox.nvue.client_cert"),
    );
  });

  test("tells a wrong password from a switch that does not answer", async () => {
    const read = async (given) => readTrees((await aSwitch(given)).client, NTP, "applied");
    await expect(read({ password: "not-it" })).rejects.toMatchObject(fault("LoginRefused", "401"));
    await expect(read({ faults: [{ kind: FaultKind.NVOS_UNREACHABLE }] })).rejects.toMatchObject(
      fault("Unreachable", "502"),
    );
  });

  test("keeps the password out of what the switch says", async () => {
    const { client } = await aSwitch({ password: "s3cret" });
    expect(client.clean("bad s3cret")).toBe("bad [redacted]");
  });
});

test("a collection that is left out equals an empty one, and no other", () => {
  const absent = { "/system/ntp": {} };
  expect(agreeOn(["server"], { "/system/ntp": { server: {} } }, absent)).toBe(true);
  expect(agreeOn(["server"], { "/system/ntp": { server: { a: {} } } }, absent)).toBe(false);
});

test.each([401, 403, 500])("a login service that is away for a moment is no refused login, even as %i", (status) => {
  const body = JSON.stringify({ detail: "Authentication service temporarily unavailable." });
  expect(refusal(status, body, "/revision/applied")[0]).toBe("Unreachable");
});

test("X41 the simulator counts a request to NVUE as a change unless it is a GET", async () => {
  const { client } = await aSwitch();
  const posts = async () => (await sim.getStats()).changingCalls["NVUE POST"] ?? 0;
  const before = await posts();
  await client.send("GET", "/revision");
  expect(await posts()).toBe(before);
  await client.send("POST", "/revision");
  expect(await posts()).toBe(before + 1);
});
