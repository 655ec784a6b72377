import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect as connectTls } from "node:tls";
import { credentials, status } from "@grpc/grpc-js";
import { rpcClient } from "@signalbox/proto/grpc";
import { NVSwitchManagerService } from "@signalbox/proto/nsm";
import { RackManagerService } from "@signalbox/proto/rms";
import { expect, onTestFinished, test } from "vitest";
import { FaultKind, generateSite, JobKind, startSimulator } from "./index.ts";
import { codeOf, connect, first, second, startRack } from "./simulator.fixture.ts";

async function handshake(address, options) {
  const [host, port] = address.split(":");
  const socket = connectTls({ host, port, ...options });
  try {
    await once(socket, "secureConnect");
    return socket.getPeerCertificate();
  } finally {
    socket.destroy();
  }
}

test("with a TLS folder RMS and NSM demand TLS 1.3 and a client certificate, and a restart keeps every identity", async () => {
  const tlsDir = mkdtempSync(join(tmpdir(), "simulator-"));
  onTestFinished(() => rmSync(tlsDir, { recursive: true }));
  const earlier = await startSimulator({ tlsDir });
  const [ca, key, cert] = ["ca.crt", "tls.key", "tls.crt"].map((name) => readFileSync(join(tlsDir, name)));
  const pinned = await handshake(earlier.addresses.bmc, { rejectUnauthorized: false });
  await earlier.stop();

  const { addresses, stop } = await startSimulator({ tlsDir });
  onTestFinished(stop);
  const byName = (address) => address.replace("127.0.0.1", "localhost");
  const probes = (channel) =>
    Promise.all([
      codeOf(rpcClient(RackManagerService, connect(byName(addresses.rms), channel)).getVersion({})),
      codeOf(rpcClient(NVSwitchManagerService, connect(byName(addresses.nsm), channel)).listBundles({})),
    ]);
  expect(await probes(credentials.createSsl(ca, key, cert))).toEqual([status.OK, status.OK]);
  expect(await probes(credentials.createSsl(ca))).toEqual([status.UNAVAILABLE, status.UNAVAILABLE]);
  expect(await probes(credentials.createInsecure())).toEqual([status.UNAVAILABLE, status.UNAVAILABLE]);
  expect((await handshake(addresses.rms, { ca, key, cert })).subjectaltname).toContain("127.0.0.1");
  await expect(handshake(addresses.rms, { ca, key, cert, maxVersion: "TLSv1.2" })).rejects.toThrow("protocol version");
  expect(await handshake(addresses.bmc, { rejectUnauthorized: false })).toMatchObject({
    fingerprint256: pinned.fingerprint256,
    subjectaltname: "DNS:testhost",
    issuer: { CN: "testhost" },
  });
});

test("a given port is used, and one that is taken is reported", async () => {
  const running = await startSimulator();
  const ports = { bmc: Number(running.addresses.bmc.split(":")[1]) };
  onTestFinished(running.stop);
  await expect(startSimulator({ ports })).rejects.toThrow("EADDRINUSE");
});

test("adding a known BMC MAC, in any spelling, leaves the switch alone", async () => {
  const { control, certify, state } = await startRack();
  await certify(first);
  expect(await control.addSwitches([{ ...first, bmcMac: "0200.0001.0001", serial: "OTHER" }])).toBe(0);
  expect(await state(first)).toMatchObject({ spec: first, certificateImports: 1 });
});

test("a site of 10,008 switches goes in and comes out in one call each", async () => {
  const { control } = await startRack();
  expect(await control.addSwitches(generateSite(1112).switches)).toBe(9999);
  expect(await control.listSwitches()).toHaveLength(10_008);
});

test("one bad switch refuses the whole call", async () => {
  const { control } = await startRack();
  const [good, bad] = generateSite(2).switches.slice(9);
  await expect(control.addSwitches([good, { ...bad, bmcIp: "bmc-7" }])).rejects.toThrow("switches[1].bmc_ip");
  expect((await control.getStats()).switches).toBe(9);
});

test("a switch can be changed by hand", async () => {
  const { control, state } = await startRack();
  const change = { bmcPassword: "b", nvosPassword: "n", powerOn: false, versions: { nvos: "1" } };
  await control.changeSwitch({ bmcMac: first.bmcMac, serial: "NEW", ...change });
  expect(await state(first)).toMatchObject({ ...change, spec: { serial: "NEW" }, versions: { cpld: "0.00" } });
});

test.each([
  [{}, "kind: name the fault"],
  [{ kind: FaultKind.JOB_FAILS, bmcMac: "02:ff:ff:ff:ff:ff" }, "no simulated switch"],
  [{ kind: FaultKind.REPLY_LOST, rpc: "GetJobStatuses" }, 'rpc: "GetJobStatuses" is not one of'],
  [{ kind: FaultKind.BMC_HANGS, rpc: "GetVersion" }, "ComputerSystem.Reset"],
  [{ kind: FaultKind.RMS_DOWN, bmcMac: first.bmcMac }, "bmc_mac: does not apply"],
  [{ kind: FaultKind.BMC_HTML, jobKind: JobKind.IMAGE }, "job_kind: does not apply"],
  [{ kind: FaultKind.BMC_FOREIGN_LINK, message: "elsewhere" }, "not a 127.x address"],
])("the fault %j could never strike and is refused", async (fault, reason) => {
  const { control } = await startRack();
  await expect(control.injectFault(fault)).rejects.toThrow(reason);
  expect(await control.listFaults()).toEqual([]);
});

test("faults are listed with their hits and cleared by kind or switch", async () => {
  const { control, certify } = await startRack();
  await control.injectFault({ kind: FaultKind.JOB_FAILS, bmcMac: first.bmcMac });
  await control.injectFault({ kind: FaultKind.JOB_FAILS, bmcMac: second.bmcMac });
  await control.injectFault({ kind: FaultKind.BMC_HTML });
  await certify(first);
  expect(await control.clearFaults({ bmcMac: second.bmcMac })).toBe(1);
  expect(await control.clearFaults({ kind: FaultKind.BMC_HTML })).toBe(1);
  expect(await control.listFaults()).toMatchObject([{ fault: { bmcMac: first.bmcMac }, hits: 1 }]);
});
