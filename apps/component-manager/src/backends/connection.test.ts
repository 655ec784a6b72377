import { once } from "node:events";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { rpcImplementation } from "@signalbox/proto/grpc";
import { BatchSetPowerStateResponse, RackManagerService, ReturnCode } from "@signalbox/proto/rms";
import { FaultKind, startSimulator } from "@signalbox/simulator";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { backendAt, first, outcomes, RESTART, startBackend } from "./backends.fixture.ts";

const root = await mkdtemp(join(tmpdir(), "signalbox-tls-"));
const tlsDir = join(root, "ours");
const filesIn = (name) => ({
  ca: join(root, name, "ca.crt"),
  cert: join(root, name, "tls.crt"),
  key: join(root, name, "tls.key"),
});
const [ours, foreign] = [filesIn("ours"), filesIn("foreign")];

beforeAll(async () => (await startSimulator({ tlsDir: join(root, "foreign") })).stop());
afterAll(() => rm(root, { recursive: true }));

describe.each(["rms", "nsm"])("%s", (name) => {
  test("mTLS works with an IP address", async () => {
    const { backend } = await startBackend(name, { tlsDir, files: ours });
    expect(outcomes(await backend.submit(RESTART, [first]))).toEqual(["completed"]);
  });

  test("an IP address is not sent as the server's name, which TLS forbids", async () => {
    await (await startSimulator({ tlsDir })).stop();
    const names = new Set();
    const SNICallback = (sent, answer) => {
      names.add(sent);
      answer(new Error("only the name was wanted"));
    };
    await using server = createTlsServer({ SNICallback }).listen(0, "127.0.0.1");
    await once(server, "listening");
    await expect(backendAt(name, `127.0.0.1:${server.address().port}`, { files: ours }).ready()).rejects.toThrow();
    expect([...names]).toEqual([`${name}.invalid`]);
  });

  test.each([
    ["a wrong CA", { ...ours, ca: foreign.ca }, /^the certificate of .* is not trusted/],
    ["a foreign client certificate", { ...foreign, ca: ours.ca }, /does not trust our client certificate/],
    ["no client certificate", { ca: ours.ca }, /does not trust our client certificate/],
    ["a key of another certificate", { ...ours, key: foreign.key }, /^the TLS files for .* cannot be used/],
    ["plaintext", undefined, /^cannot connect/],
  ])("%s is named, and nothing is sent", async (_case, files, message) => {
    const { backend, control } = await startBackend(name, { tlsDir, files });
    await expect(backend.ready()).rejects.toThrow(message);
    expect(outcomes(await backend.submit(RESTART, [first]))).toEqual(["rejected"]);
    expect((await control.getStats()).calls).toEqual({});
  });
});

test("NSM's certificate must have the configured name", async () => {
  const { address, backend } = await startBackend("nsm", { tlsDir, files: ours, domain: "localhost" });
  await backend.ready();
  for (const domain of ["nsm.example", "127.0.0.9"]) {
    const misnamed = backendAt("nsm", address, { files: ours, domain });
    await expect(misnamed.ready()).rejects.toThrow(new RegExp(`is not trusted: .*${domain}`));
  }
});

test("https to a plaintext server says so", async () => {
  await (await startSimulator({ tlsDir })).stop();
  const { backend } = await startBackend("rms", { files: ours });
  await expect(backend.ready()).rejects.toThrow("it does not use TLS");
});

test("renewed certificate files are used without a restart", async () => {
  await cp(join(root, "foreign"), join(root, "renewed"), { recursive: true });
  const { backend } = await startBackend("rms", { tlsDir, files: filesIn("renewed") });
  await expect(backend.ready()).rejects.toThrow("not trusted");
  await cp(tlsDir, join(root, "renewed"), { recursive: true });
  await expect.poll(() => backend.ready().then(() => true)).toBe(true);
});

test("X14 a server that accepts and stays silent is not ready", async () => {
  const sockets = [];
  const server = createServer((socket) => sockets.push(socket)).listen(0, "127.0.0.1");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  await once(server, "listening");
  const backend = backendAt("rms", `127.0.0.1:${server.address().port}`, { timeout: "200ms" });
  await expect(backend.ready()).rejects.toThrow(/^cannot connect to RMS .*: it does not answer$/);
});

test("readiness does not depend on what the probe is answered", async () => {
  const { address, backend, fault, control } = await startBackend("rms");
  await fault(FaultKind.CALL_HANGS, { rpc: "GetVersion" });
  await expect(backend.ready()).resolves.toBeUndefined();
  await control.clearFaults();
  await control.configure({ unimplemented: { names: ["GetVersion"] } });
  await expect(backendAt("rms", address).ready()).resolves.toBeUndefined();
});

test("a call under way survives the replacement of a connection that RMS is draining", async () => {
  const [arrived, answer] = [Promise.withResolvers(), Promise.withResolvers()];
  const server = new Server();
  onTestFinished(() => server.forceShutdown());
  const batchSetPowerState = () => {
    arrived.resolve();
    return answer.promise;
  };
  server.addService(RackManagerService, rpcImplementation(RackManagerService, { batchSetPowerState }));
  const port = await promisify(server.bindAsync).call(server, "127.0.0.1:0", ServerCredentials.createInsecure());
  const backend = backendAt("rms", `127.0.0.1:${port}`);

  const submitting = backend.submit(RESTART, [first]);
  await arrived.promise;
  server.tryShutdown(() => {});
  await expect.poll(() => backend.ready().catch((error) => error.message)).toContain("cannot connect");
  const nodeResults = [{ nodeId: first.id, status: ReturnCode.SUCCESS }];
  answer.resolve(BatchSetPowerStateResponse.create({ response: { nodeResults } }));
  expect(outcomes(await submitting)).toEqual(["completed"]);
});
