// What a change of the rules or of the CAs does to connections and streams that are open already.
import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { connect as connectTls } from "node:tls";
import { Client, credentials, status } from "@grpc/grpc-js";
import { keyIdOf } from "@signalbox/certificates";
import { connect } from "@signalbox/client";
import { SwitchServiceService, WatchSwitchesRequest } from "@signalbox/proto/api";
import { ForgeService } from "@signalbox/proto/forge";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { callerOf } from "../../packages/api/src/access/guard.ts";
import { serveApi } from "../../packages/api/src/server.ts";
import { outcomeOf } from "../api/api.fixture.ts";
import { newAuthority, newIdentity, tlsFolder } from "../certificates/certificates.fixture.ts";
import { startSecureApi } from "./secure-api.fixture.ts";

const api = await startSecureApi();
afterAll(() => api.stop());

/** An API that tells each caller its role, and has a watch that never ends. */
async function serve(tls = {}) {
  const { db, bus } = api.servers;
  const settings = api.servers.settings(api.settings, { tls });
  const { address, stop } = await serveApi({ settings, db, bus, log: bus.log }, (add) => {
    add(ForgeService, { findPowerShelfIds: (_, call) => ({ ids: [{ id: callerOf(call).role }] }) });
    add(SwitchServiceService, {
      async *watchSwitches(_request, _call, ended) {
        yield Buffer.of();
        await once(ended, "abort");
      },
    });
  });
  onTestFinished(stop);

  /** A client with its connection open, and a watch running on it. */
  async function open(identity, options = {}) {
    const client = connect({ address, tls: { ...api.tlsOf(), ...identity }, ...options });
    onTestFinished(client.close);
    const watch = client.switches.watchSwitches(WatchSwitchesRequest.create());
    const state = { watch: "running" };
    watch.on("error", ({ code, details }) => Object.assign(state, { watch: `${status[code]}: ${details}` }));
    await once(watch, "data");
    function role() {
      const asking = client.forge.findPowerShelfIds({});
      return asking.then(
        ({ ids }) => ids[0].id,
        () => outcomeOf(asking),
      );
    }
    return { role, watch: () => state.watch };
  }
  return { address, rules: settings.signalbox.access, open };
}

async function expectShutOut(client, cause) {
  await expect.poll(client.watch).toMatch(cause);
  expect(await client.role()).toMatch(cause);
}

test("a denied name, a revoked key and a lost role end calls and watches, and nobody else's", async () => {
  const admins = await newAuthority();
  const { paths } = await tlsFolder(onTestFinished, { ca: admins.cert });
  const { rules, open } = await serve({ admin_root_cafile_path: paths.ca });
  const [laptop, desktop] = [await newIdentity(admins, { name: "ada" }), await newIdentity(admins, { name: "ada" })];
  const asBuffers = ({ cert, key }) => ({ cert: Buffer.from(cert), key: Buffer.from(key) });
  const [lost, kept] = [await open(asBuffers(laptop)), await open(asBuffers(desktop))];
  const [viewer, operator] = [await open(api.tlsOf("viewer")), await open(api.tlsOf("operator"))];
  const [forAda, forBob] = await Promise.all(
    ["ada", "bob"].map((requester) => open(api.tlsOf("portal"), { requester })),
  );

  rules.revoked = { [keyIdOf(new X509Certificate(laptop.cert))]: "lost" };
  rules.clients = { operator: "viewer" };
  await expectShutOut(lost, /^PERMISSION_DENIED: the key of this certificate .* has been revoked/);
  await expectShutOut(viewer, /^PERMISSION_DENIED: viewer has no role/);
  expect([await kept.role(), await operator.role(), await forAda.role()]).toEqual(["admin", "viewer", "operator"]);

  rules.denied = { ada: "left" };
  for (const client of [kept, forAda]) await expectShutOut(client, /^PERMISSION_DENIED: ada has been shut out/);
  expect(forBob.watch()).toBe("running");
  rules.denied = { portal: "taken over" };
  await expectShutOut(forBob, /^PERMISSION_DENIED: portal has been shut out/);
  expect(operator.watch()).toBe("running");
});

test("a request that is whole only after its sender was shut out is not served", async () => {
  const { address, rules } = await serve();
  const { ca, key, cert } = api.tlsOf("viewer");
  const options = { "grpc.enable_http_proxy": 0, "grpc.ssl_target_name_override": "localhost" };
  const channel = new Client(address, credentials.createSsl(ca, key, cert), options);
  onTestFinished(() => channel.close());
  const asIs = (bytes) => bytes;
  function begin() {
    const answer = Promise.withResolvers();
    const call = channel.makeClientStreamRequest(ForgeService.findPowerShelfIds.path, asIs, asIs, answer.resolve);
    call.write(Buffer.of());
    return () => call.end() && answer.promise;
  }
  const finishSlow = begin();
  // Calls on one connection arrive in order, so the slow one has been let in by the time that this is answered.
  expect(await begin()()).toBeNull();
  rules.denied = { viewer: "" };
  expect(await finishSlow()).toMatchObject({ code: status.PERMISSION_DENIED });
});

/** A client of a root CA through an intermediate one, which `init` never makes. */
async function throughIntermediate(dir, name) {
  const make = (file, subject, signer, constraints) => {
    const signed = signer ? `-CA ${signer}.crt -CAkey ${signer}.key` : "";
    const words = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout ${file}.key -out ${file}.crt
      -subj /CN=${subject} -addext basicConstraints=CA:${constraints} ${signed}`;
    execFileSync("openssl", words.trim().split(/\s+/), { cwd: dir, stdio: "pipe" });
    return readFile(join(dir, `${file}.crt`));
  };
  const root = await make("root", "root", undefined, true);
  const [middle, leaf] = [await make("middle", "middle", "root", true), await make("leaf", name, "middle", false)];
  return { root, identity: { cert: Buffer.concat([leaf, middle]), key: await readFile(join(dir, "leaf.key")) } };
}

test("dropping a CA ends what was opened under it, and no session is resumed", async () => {
  const { dir, paths, write } = await tlsFolder(onTestFinished, {});
  const { root, identity } = await throughIntermediate(dir, "operator");
  await write({ ca: Buffer.concat([api.tlsOf().ca, root]) });
  const { address, open } = await serve({ root_cafile_path: paths.ca });
  const [old, chained] = [await open(api.tlsOf("admin")), await open(identity)];

  async function handshake(session) {
    const port = address.split(":")[1];
    const socket = connectTls({ host: "127.0.0.1", port, ...api.tlsOf("admin"), ALPNProtocols: ["h2"], session });
    const [[next]] = await Promise.all([once(socket.resume(), "session"), once(socket, "secureConnect")]);
    const isResumed = socket.isSessionReused();
    socket.destroy();
    return { next, isResumed };
  }
  expect((await handshake((await handshake()).next)).isResumed).toBe(false);

  await writeFile(paths.ca, root);
  await expectShutOut(old, /^UNAUTHENTICATED: .* from a CA that is no longer trusted/);
  expect([await chained.role(), chained.watch()]).toEqual(["operator", "running"]);
  await writeFile(paths.ca, api.tlsOf().ca);
  await expectShutOut(chained, /^UNAUTHENTICATED: .* from a CA that is no longer trusted/);
});
