// Each listener and client takes up renewed files, and names an expiry, over real connections.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:https";
import { connect } from "@signalbox/client";
import { createConnector, openClient, refusal } from "@signalbox/nvue";
import { ForgeService } from "@signalbox/proto/forge";
import { startServers } from "@signalbox/testing";
import { runCli } from "@signalbox/testing/site";
import { parse } from "smol-toml";
import { afterAll, describe, test } from "vitest";
import { createBackend } from "../../apps/component-manager/src/backends/index.ts";
import { createClient } from "../../apps/credential-vault/src/hashicorp/client.ts";
import { connectionFrom } from "../../apps/credential-vault/src/hashicorp/connection.ts";
import { openApi } from "../../apps/dhcp-adapter/src/index.ts";
import { serveApi } from "../../packages/api/src/server.ts";
import { outcomeOf } from "../api/api.fixture.ts";
import {
  DAY,
  endOf,
  expiryOf,
  LOOPBACK,
  newAuthority,
  newIdentity,
  serialOf,
  serialServedAt,
  tlsFolder,
} from "./certificates.fixture.ts";

const servers = await startServers();
afterAll(() => servers.stop());

const [ca, otherCa] = [await newAuthority(), await newAuthority()];
const [server, renewedServer] = [
  await newIdentity(ca, { hosts: LOOPBACK }),
  await newIdentity(ca, { hosts: LOOPBACK }),
];
const expiredServer = await newIdentity(ca, { hosts: LOOPBACK, endsIn: -DAY });
const [client, expiredClient] = [await newIdentity(ca), await newIdentity(ca, { endsIn: -DAY })];
const OFTEN = { interval: 200 };

async function startApi(onTestFinished, identity = server) {
  const folder = await tlsFolder(onTestFinished, { ca: ca.cert, ...identity });
  const { paths, log } = folder;
  const settings = servers.settings({
    listen_mode: "tls",
    tls: { identity_pemfile_path: paths.cert, identity_keyfile_path: paths.key, root_cafile_path: paths.ca },
    signalbox: { access: { clients: { admin: "admin", adapter: "dhcp" } } },
  });
  const { address, stop } = await serveApi({ settings, db: servers.db, bus: servers.bus, log }, (add) =>
    add(ForgeService, { findPowerShelfIds: () => ({ ids: [] }) }),
  );
  onTestFinished(stop);
  function as({ cert, key }) {
    const tls = { ca: Buffer.from(ca.cert), cert: Buffer.from(cert), key: Buffer.from(key), serverName: "localhost" };
    const { forge, close } = connect({ address, tls });
    onTestFinished(close);
    return { close, call: () => outcomeOf(forge.findPowerShelfIds({})) };
  }
  return { ...folder, address, as };
}

/** Answers every request with an empty object. */
async function startHttps(onTestFinished, options) {
  const https = createServer(options, (_request, response) => response.end('{"data":{}}')).listen(0, "127.0.0.1");
  onTestFinished(() => void https.close().closeAllConnections());
  await once(https, "listening");
  return https.address().port;
}

const outcome = (work) =>
  work.then(
    () => "OK",
    ({ message }) => message,
  );

describe.concurrent("the API", () => {
  test("keeps a good certificate when an expired one is put in its place", async ({ expect, onTestFinished }) => {
    const { address, write, said, paths } = await startApi(onTestFinished);
    await write(expiredServer);
    await expect.poll(() => said().join(), { timeout: 20_000 }).toContain(`${paths.cert} expired at`);
    expect(await serialServedAt(address)).toBe(serialOf(server.cert));
    await write(renewedServer);
    await expect.poll(() => serialServedAt(address), OFTEN).toBe(serialOf(renewedServer.cert));
  });

  test("logs a client whose certificate has expired", async ({ expect, onTestFinished }) => {
    const { as, said } = await startApi(onTestFinished);
    expect(await as(expiredClient).call()).toMatch(/^UNAUTHENTICATED/);
    await expect
      .poll(() => said("CN=admin")[0], OFTEN)
      .toContain(`expired at ${endOf(expiredClient.cert).toISOString()}`);
  });

  test("reports the expiry of a DHCP adapter's certificate while it is connected", async ({
    expect,
    onTestFinished,
  }) => {
    const { as } = await startApi(onTestFinished);
    const identity = await newIdentity(ca, { name: "adapter", endsIn: 9 * DAY });
    const adapter = as(identity);
    await adapter.call();
    expect(await expiryOf("adapter at 127.0.0.1")).toEqual(endOf(identity.cert));
    adapter.close();
    await expect.poll(() => expiryOf("adapter at 127.0.0.1"), OFTEN).toBeUndefined();
  });
});

test.concurrent("the DHCP adapter names its expired certificate, and connects anew with the renewal", async ({
  expect,
  onTestFinished,
}) => {
  const { address } = await startApi(onTestFinished);
  const { paths, write } = await tlsFolder(onTestFinished, { ca: ca.cert, ...expiredClient });
  using api = openApi({ address, tls: { serverName: "localhost" } }, paths);
  const call = () => outcomeOf(api.client().forge.findPowerShelfIds({}));
  const replaced = api.replaced();
  expect(api.explain(await call())).toMatch(/^UNAUTHENTICATED.*tls.crt expired at/);
  await write(client);
  await expect.poll(call, OFTEN).toBe("OK");
  expect([replaced.aborted, api.replaced().aborted]).toEqual([true, false]);
});

test.concurrent("the CLI warns of its expired certificate", async ({ expect, onTestFinished }) => {
  const { address } = await startApi(onTestFinished);
  const { dir, paths } = await tlsFolder(onTestFinished, { ca: ca.cert, ...expiredClient });
  const { status, stderr } = await runCli(["--api", address, "--certs", dir, "status"]);
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining(`${paths.cert} expired at`) });
});

describe.concurrent("the NVUE client", () => {
  test("takes nginx's refusal of our certificate for no fault of the request", ({ expect }) => {
    expect(refusal(400, "<title>400 The SSL certificate error</title>", "/system")[0]).toBe("Untrusted");
  });

  async function reading(onTestFinished, served, files, given = {}) {
    const port = await startHttps(onTestFinished, { ...served, ca: ca.cert, requestCert: true });
    const folder = await tlsFolder(onTestFinished, files);
    const nvue = { ...given, ca_file: folder.paths.ca, client_cert: folder.paths.cert, client_key: folder.paths.key };
    const connector = await createConnector(servers.settings({ signalbox: { nvue, backend: { nvue_port: port } } }));
    onTestFinished(() => connector.close());
    async function read() {
      await using nvos = openClient(connector, { ip: "127.0.0.1", name: "sw" }, { username: "u", password: "secret" });
      return await outcome(nvos.send("GET", "/system"));
    }
    return { ...folder, read };
  }

  test("names its own expired certificate, and takes up the renewal", async ({ expect, onTestFinished }) => {
    const { read, write, paths } = await reading(onTestFinished, server, { ca: ca.cert, ...expiredClient });
    expect(await read()).toContain(`${paths.cert} expired at`);
    await write(client);
    await expect.poll(read, OFTEN).toBe("OK");
  });

  test("trusts the one certificate of RMS's chart with the manual's settings", async ({ expect, onTestFinished }) => {
    const manual = await readFile(`${import.meta.dirname}/../../docs/configuration.md`, "utf8");
    const { nvue } = parse(/```toml\n(\[signalbox\.nvue\].*?)```/s.exec(manual)[1]).signalbox;
    const ofChart = await newIdentity(ca, { hosts: ["my-site.example.com"] });
    const read = async (given) => (await reading(onTestFinished, ofChart, { ca: ca.cert, ...client }, given)).read();
    expect(await read(nvue)).toBe("OK");
    expect(await read({})).toContain("see signalbox.nvue.server_name");
  });

  test("takes up a new CA", async ({ expect, onTestFinished }) => {
    const { read, write } = await reading(onTestFinished, server, { ca: otherCa.cert, ...client });
    expect(await read()).toContain("not trusted");
    await write({ ca: ca.cert });
    await expect.poll(read, { ...OFTEN, timeout: 20_000 }).toBe("OK");
  });

  test("says when a switch's certificate expired", async ({ expect, onTestFinished }) => {
    const { read } = await reading(onTestFinished, expiredServer, { ca: ca.cert, ...client });
    expect(await read()).toContain(`expired at ${endOf(expiredServer.cert).toISOString()}`);
  });
});

describe.concurrent.for(["rms", "nsm"])("the client of %s", (name) => {
  async function backendAt(onTestFinished, address, identity) {
    const folder = await tlsFolder(onTestFinished, { ca: ca.cert, ...identity });
    const { ca: root_ca_path, cert: client_cert, key: client_key } = folder.paths;
    const url = `https://${address}`;
    const backend = createBackend(
      servers.settings({
        component_manager: { nv_switch_backend: name, nsm: { url, tls: { cert_dir: folder.dir } } },
        rms: { api_url: url, root_ca_path, client_cert, client_key },
      }),
    );
    onTestFinished(() => backend.close());
    return { ...folder, ready: () => outcome(backend.ready()) };
  }

  test("names its own expired certificate", async ({ expect, onTestFinished }) => {
    const port = await startHttps(onTestFinished, { ...server, ca: ca.cert, requestCert: true, ALPNProtocols: ["h2"] });
    const { ready, paths } = await backendAt(onTestFinished, `127.0.0.1:${port}`, expiredClient);
    expect(await ready()).toContain(`${paths.cert} expired at`);
  });

  test("names and reports the server's", async ({ expect, onTestFinished }) => {
    const { address } = await startApi(onTestFinished, expiredServer);
    const { ready } = await backendAt(onTestFinished, address, client);
    expect(await ready()).toContain("certificate has expired");
    await expect.poll(() => expiryOf(address), OFTEN).toEqual(endOf(expiredServer.cert));
  });
});

test.concurrent("the client of HashiCorp Vault takes up a new CA", async ({ expect, onTestFinished }) => {
  const address = `127.0.0.1:${await startHttps(onTestFinished, server)}`;
  const { paths, write } = await tlsFolder(onTestFinished, { ca: otherCa.cert });
  const table = { address: `https://${address}`, mount: "secrets", ca_file: paths.ca };
  const vault = createClient(await connectionFrom(table, { VAULT_TOKEN: "token" }));
  onTestFinished(() => vault.close());
  const read = () => outcome(vault.call("GET", "secrets/data/one"));
  expect(await read()).toContain("certificate");
  await write({ ca: ca.cert });
  await expect.poll(read, { ...OFTEN, timeout: 20_000 }).toBe("OK");
  await expect.poll(() => expiryOf(address), OFTEN).toEqual(endOf(server.cert));
});
