import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, credentials } from "@grpc/grpc-js";
import { type ConnectOptions, connect } from "@signalbox/client";
import { SwitchServiceService, WatchSwitchesResponse } from "@signalbox/proto/api";
import { BuildInfo, ComponentPowerControlRequest, ForgeService } from "@signalbox/proto/forge";
import type { RpcCall } from "@signalbox/proto/grpc";
import { openDatabase } from "@signalbox/store";
import type { SiteTable } from "@signalbox/testing";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { mutualTls } from "../../apps/simulator/src/certificates.ts";
import { requesterOf } from "../../packages/api/src/requester.ts";
import { type AddService, serveApi } from "../../packages/api/src/server.ts";
import { type Api, aSwitch, outcomeOf, startApi } from "./api.fixture.ts";

let api: Api;
beforeAll(async () => {
  api = await startApi();
});
afterAll(() => api.stop());

const VERSION = { displayConfig: false };
const asIs = (bytes: Buffer) => bytes;
/** A protobuf field that holds fewer than 128 bytes. */
const field = (number: number, bytes: Buffer | string) =>
  Buffer.concat([Buffer.of((number << 3) | 2, bytes.length), Buffer.from(bytes)]);

async function serve(register: (add: AddService) => void, overrides: SiteTable = {}) {
  const server = await serveApi({ ...api.context, settings: api.servers.settings(overrides) }, register);
  onTestFinished(server.stop);
  return server;
}

function clientOf(options: ConnectOptions) {
  const client = connect(options);
  onTestFinished(client.close);
  return client;
}

/** Sends one message as given, and reads the first in reply. */
async function exchange(path: string, request: Buffer) {
  const channel = new Client(api.address, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  onTestFinished(() => channel.close());
  const call = channel.makeBidiStreamRequest(path, asIs, asIs).on("error", () => {});
  call.end(request);
  const [reply] = await once(call, "data");
  return (reply as Buffer).toString("latin1");
}

/** Both methods answer with the caller's name. */
function whoAmI(add: AddService) {
  add(ForgeService, {
    version: (_, call) => BuildInfo.create({ buildUser: requesterOf(call) }),
    findPowerShelfIds: (_: unknown, call: RpcCall) => ({ ids: [{ id: requesterOf(call) }] }),
  });
}

test("Version names the build, and the settings only when asked", async () => {
  expect(await api.forge.version(VERSION)).toMatchObject({
    buildVersion: expect.stringMatching(/^signalbox \d+\.\d+/),
    runtimeConfig: undefined,
  });
  const { runtimeConfig } = await api.forge.version({ displayConfig: true });
  expect(runtimeConfig).toEqual({ listen: api.address, maxFindByIds: 5, sitename: "lab" });
});

test("a method that is left out is UNIMPLEMENTED", async () => {
  expect(await outcomeOf(exchange("/forge.Forge/ComponentReset", Buffer.of()))).toMatch(/^UNIMPLEMENTED/);
});

test.each(["v1", "v1alpha"])("reflection %s lists only what is served, and gives its files", async (version) => {
  const ask = (request: Buffer) =>
    exchange(`/grpc.reflection.${version}.ServerReflection/ServerReflectionInfo`, request);
  const services = (await ask(field(7, "*"))).match(/[a-z]+(\.\w+)+/g);
  expect(services?.toSorted()).toEqual([
    "forge.Forge",
    "grpc.health.v1.Health",
    "signalbox.v1.AttentionService",
    "signalbox.v1.AuditService",
    "signalbox.v1.CertificateService",
    "signalbox.v1.ConfigService",
    "signalbox.v1.DependencyService",
    "signalbox.v1.DhcpService",
    "signalbox.v1.HealthService",
    "signalbox.v1.HoldService",
    "signalbox.v1.InventoryService",
    "signalbox.v1.MetadataService",
    "signalbox.v1.NvosLoginService",
    "signalbox.v1.OperationService",
    "signalbox.v1.PolicyService",
    "signalbox.v1.RackService",
    "signalbox.v1.RefreshService",
    "signalbox.v1.RetirementService",
    "signalbox.v1.RolloutService",
    "signalbox.v1.RotationService",
    "signalbox.v1.SessionService",
    "signalbox.v1.SupportService",
    "signalbox.v1.SwitchService",
    "signalbox.v1.VaultService",
    "signalbox.v1.VersionService",
  ]);
  expect(await ask(field(4, "signalbox.v1.InventoryService"))).toContain("ExpectedNvosInterface");
  // grpcurl refuses a map whose entry type has any other name.
  expect(await ask(field(4, "grpc.health.v1.Health"))).toContain("StatusesEntry");
});

test("health knows the server and each service", async () => {
  const check = (service: string) => exchange("/grpc.health.v1.Health/Check", field(1, service));
  const serving = "\x08\x01";
  expect([await check(""), await check("forge.Forge")]).toEqual([serving, serving]);
  expect(await outcomeOf(check("nobody"))).toMatch(/^NOT_FOUND/);
});

test("an address that is taken is named in the error", async () => {
  await expect(serve(whoAmI, { listen: api.address })).rejects.toThrow(`cannot listen on ${api.address}`);
});

test("on a plaintext listener the requester is who the header says", async () => {
  const { address } = await serve(whoAmI);
  const nameOf = async (requester?: string) =>
    (await clientOf({ address, requester }).forge.version(VERSION)).buildUser;
  expect(await nameOf("zoë@lab 100%")).toBe("zoë@lab 100%");
  expect(await nameOf("a\0b\x1b[2J")).toBe("a b [2J");
  expect(await nameOf()).toBe("anonymous");
});

describe("bad requests", () => {
  test("a NUL is refused by field name, however deep it lies", async () => {
    const metadata = { name: "", description: "", labels: [{ key: "k", value: "a\0b" }] };
    expect(await outcomeOf(api.import([aSwitch(1), aSwitch(2, { metadata })]))).toBe(
      "INVALID_ARGUMENT: switches[1].switch.metadata.labels[0].value: holds a NUL character",
    );
    const { address } = await serve((add) => add(ForgeService, { componentPowerControl: () => ({ results: [] }) }));
    const request = ComponentPowerControlRequest.fromJSON({ switch_bmc_macs: { mac_addresses: ["\0"] } });
    expect(await outcomeOf(clientOf({ address }).forge.componentPowerControl(request))).toBe(
      "INVALID_ARGUMENT: target.switch_bmc_macs.mac_addresses[0]: holds a NUL character",
    );
  });

  test.each([
    ["a lone surrogate", Buffer.of(0xed, 0xa0, 0x80)],
    ["Latin-1", Buffer.from("pässword", "latin1")],
  ])("%s is refused, not stored as something else", async (_, bytes) => {
    expect(await outcomeOf(exchange("/forge.Forge/AddExpectedSwitch", field(3, bytes)))).toBe(
      "INVALID_ARGUMENT: bmc_password: is not valid UTF-8",
    );
  });

  test("a long value is not repeated in the refusal", async () => {
    const ask = (bytes: number) => outcomeOf(api.forge.getExpectedSwitch({ bmcMacAddress: "x".repeat(bytes) }));
    expect(await ask(60_000)).toMatch(/^INVALID_ARGUMENT: bmc_mac_address: "x{80}…" is not a MAC address$/);
  });
});

describe("unexpected errors", () => {
  async function outcomeAfter(work: () => Promise<unknown>) {
    const { address } = await serve((add) =>
      add(ForgeService, { version: () => work().then(() => BuildInfo.create()) }),
    );
    return outcomeOf(clientOf({ address }).forge.version(VERSION));
  }

  test("a failed statement is INTERNAL, without its text or values", async () => {
    expect(await outcomeAfter(() => api.servers.db.execute("select 'secret'::int"))).toBe(
      "INTERNAL: internal error; the component manager's log has the cause",
    );
  });

  test("a database that drops the connection, or is not there, is UNAVAILABLE", async () => {
    const down = "UNAVAILABLE: the database does not answer";
    expect(await outcomeAfter(() => api.servers.db.execute("select pg_terminate_backend(pg_backend_pid())"))).toBe(
      down,
    );

    const gone = await serve(whoAmI);
    await gone.stop();
    const db = openDatabase({ url: `postgres://${gone.address}/x`, poolSize: 1, name: "test", log: api.context.log });
    onTestFinished(() => db.$client.end());
    expect(await outcomeAfter(() => db.execute("select"))).toBe(down);
  });
});

test("a stop ends streams, and lets unary calls finish", async () => {
  const [entered, release, streamEnded] = [1, 2, 3].map(() => Promise.withResolvers<void>());
  const server = await serve((add) => {
    add(ForgeService, {
      async version() {
        entered?.resolve();
        await release?.promise;
        return BuildInfo.create();
      },
    });
    add(SwitchServiceService, {
      async *watchSwitches(_request, _call, ended) {
        yield WatchSwitchesResponse.create();
        if (!ended.aborted) await once(ended, "abort");
        streamEnded?.resolve();
      },
    });
  });
  const client = clientOf(server);
  const unary = outcomeOf(client.forge.version(VERSION));
  const stream = client.switches.watchSwitches({});
  await Promise.all([entered?.promise, once(stream, "data")]);

  const stopping = server.stop();
  expect(await outcomeOf(once(stream, "data"))).toBe("UNAVAILABLE: the server is stopping");
  await streamEnded?.promise;
  release?.resolve();
  expect(await unary).toBe("OK");
  await stopping;
});

test("with TLS, only Version works without a certificate from one of the site's CAs", async () => {
  const file = (authority: string, name: string) => join(api.servers.dir, authority, name);
  const [site] = await Promise.all(["site", "admin", "stranger"].map((name) => mutualTls(file(name, ""))));
  writeFileSync(file("site", "server.crt"), String(site?.cert));
  writeFileSync(file("site", "server.key"), String(site?.key));
  const serveTrusting = (authorities: SiteTable) =>
    serve(whoAmI, {
      listen_mode: "tls",
      signalbox: { access: { clients: { signalbox: "viewer" } } },
      tls: {
        identity_pemfile_path: file("site", "server.crt"),
        identity_keyfile_path: file("site", "server.key"),
        ...authorities,
      },
    });
  const forgeAt = ({ address }: { address: string }, authority?: string) => {
    const read = (name: string) => (authority ? readFileSync(file(authority, name)) : undefined);
    const ca = readFileSync(file("site", "ca.crt"));
    const tls = { ca, cert: read("tls.crt"), key: read("tls.key"), serverName: "localhost" };
    return clientOf({ address, tls, requester: "someone else" }).forge;
  };

  for (const key of ["root_cafile_path", "admin_root_cafile_path"]) {
    const server = await serveTrusting({ [key]: file("admin", "ca.crt") });
    expect(await forgeAt(server, "admin").findPowerShelfIds({})).toEqual({ ids: [{ id: "signalbox" }] });
    expect(await outcomeOf(forgeAt(server).version(VERSION))).toBe("OK");
    expect(await outcomeOf(forgeAt(server).findPowerShelfIds({}))).toMatch(/^UNAUTHENTICATED: .* client certificate/);
    // This CA has the trusted one's name but another key, which can cost its client the whole connection.
    expect(await outcomeOf(forgeAt(server, "stranger").findPowerShelfIds({}))).toMatch(/^UNAUTHENTICATED|^UNAVAILABLE/);
    expect(await outcomeOf(clientOf(server).forge.version(VERSION))).toMatch(/^UNAVAILABLE/);
  }
});
