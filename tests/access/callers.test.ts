// Who a caller is taken for, what they are shown, and what is recorded of them.
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { copyFile, cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { connect as connectTls } from "node:tls";
import { logCertificates } from "@signalbox/certificates";
import { connect } from "@signalbox/client";
import { ListAuditEntriesRequest, ListExpectedSwitchesRequest, PauseSwitchRequest } from "@signalbox/proto/api";
import { ExpectedSwitchRequest, ForgeService } from "@signalbox/proto/forge";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { initSite } from "../../apps/launcher/src/init/init.ts";
import { mutualTls } from "../../apps/simulator/src/certificates.ts";
import { callerOf } from "../../packages/api/src/access/guard.ts";
import { serveApi } from "../../packages/api/src/server.ts";
import { aSwitch, bmcMac, outcomeOf } from "../api/api.fixture.ts";
import { identityIn, SERVERS } from "./identity.fixture.ts";
import { type SecureApi, startSecureApi } from "./secure-api.fixture.ts";

let api: SecureApi;
beforeAll(async () => {
  api = await startSecureApi();
  await api.as("admin").forge.addExpectedSwitch(aSwitch(1));
});
afterAll(() => api.stop());

const record = async (query = {}) =>
  (await api.as("admin").audit.listAuditEntries(ListAuditEntriesRequest.create(query))).entries;
const newest = async () => (await record())[0];
const pause = (client) =>
  outcomeOf(client.switches.pauseSwitch(PauseSwitchRequest.create({ switch: "absent", reason: "cable" })));
const sql = (text) => api.servers.db.$client.query(text);

describe("passwords", () => {
  const reads = async ({ forge }) =>
    JSON.stringify([
      await forge.getExpectedSwitch(ExpectedSwitchRequest.create({ bmcMacAddress: bmcMac(1) })),
      await forge.getAllExpectedSwitches({}),
    ]);

  test("an admin reads them, and that is recorded without them", async () => {
    expect((await reads(api.as("admin"))).match(/(bmc|nvos)-secret-1/g)).toHaveLength(4);
    const entries = await record();
    expect(entries[0]).toMatchObject({ method: "forge.Forge/GetAllExpectedSwitches", requester: "admin" });
    expect(JSON.stringify(entries)).not.toContain("secret");
  });

  test.for([["viewer"], ["operator"], ["portal"], ["admin", "operator"]])("%s %s does not", async ([name, role]) => {
    const client = api.as(name, { role });
    const listed = await client.inventory.listExpectedSwitches(ListExpectedSwitchesRequest.create());
    const shown = (await reads(client)) + JSON.stringify([listed, await client.forge.getAllExpectedSwitchesLinked({})]);
    expect(shown).toContain("SERIAL1");
    expect(shown).not.toMatch(/secret|"root"/);
  });
});

describe("a proxy", () => {
  test("acts for a person, and both are recorded", async () => {
    expect(await pause(api.as("portal", { requester: "Zoë", role: "operator" }))).toMatch(/^NOT_FOUND/);
    expect(await newest()).toMatchObject({ requester: "Zoë", via: "portal", role: "operator" });
  });

  test("is held to the person's role, and to its own", async () => {
    const as = (role) => pause(api.as("portal", { requester: "ada", role }));
    expect(await as("viewer")).toBe(
      "PERMISSION_DENIED: PauseSwitch needs the role operator, and ada has the role viewer",
    );
    expect(await as("admin")).toBe("PERMISSION_DENIED: portal has the role operator, and cannot act as admin");
    for (const role of ["", "dhcp", "root"]) expect(await as(role)).toMatch(/^INVALID_ARGUMENT: x-signalbox-role/);
  });

  test("is the only client that can name another, and no client can raise its role", async () => {
    await pause(api.as("operator", { requester: "admin" }));
    expect(await newest()).toMatchObject({ requester: "operator", via: "", role: "operator" });
    for (const name of ["viewer", "dhcp", "unmapped"]) {
      expect(await pause(api.as(name, { requester: "admin", role: "admin" }))).toMatch(/^PERMISSION_DENIED/);
    }
  });
});

describe("the audit record", () => {
  const anImport = (n, dryRun) => ({ racks: [], switches: [{ origin: "", switch: aSwitch(n) }], dryRun });

  test("has who, what and the result, and can be searched by each", async () => {
    await api.as("admin").inventory.importInventory(anImport(2, false));
    await pause(api.as("operator"));
    expect(await record({ contains: bmcMac(2).toLowerCase() })).toMatchObject([
      { requester: "admin", role: "admin", method: "signalbox.v1.InventoryService/ImportInventory", result: "OK" },
    ]);
    expect((await record({ requester: "operator" }))[0]).toMatchObject({
      requestJson: '{"switch":"absent","reason":"cable"}',
      result: "NOT_FOUND",
      message: expect.stringContaining("absent"),
    });
    expect(await record({ since: new Date(Date.now() + 60_000) })).toEqual([]);
  });

  test("has a known certificate's denied change, but no stranger's, and no dry run", async () => {
    await pause(api.as("unmapped"));
    expect(await pause(api.as())).toMatch(/^UNAUTHENTICATED/);
    await api.as("admin").inventory.importInventory(anImport(3, true));
    expect(await newest()).toMatchObject({ requester: "unmapped", role: "", result: "PERMISSION_DENIED" });
  });

  test("is written first, so a change that cannot be recorded is not made", async () => {
    await sql("revoke insert on audit.entries from signalbox_audit");
    onTestFinished(() => sql("grant insert on audit.entries to signalbox_audit"));
    expect(await outcomeOf(api.as("admin").forge.addExpectedSwitch(aSwitch(4)))).toMatch(/^INTERNAL/);
    expect(JSON.stringify(await api.as("viewer").forge.getAllExpectedSwitches({}))).not.toContain("SERIAL4");
  });
});

describe("certificates", () => {
  /** An API that tells each caller its role. */
  async function serve(tls) {
    const { db, bus, settings } = api.servers;
    const server = await serveApi({ settings: settings(api.settings, { tls }), db, bus, log: bus.log }, (add) =>
      add(ForgeService, { findPowerShelfIds: (_, call) => ({ ids: [{ id: callerOf(call).role }] }) }),
    );
    onTestFinished(server.stop);
    return server.address;
  }

  async function roleAt(address, tls) {
    const client = connect({ address, tls: { ...api.tlsOf(), ...tls } });
    const role = client.forge.findPowerShelfIds({});
    return role
      .then(
        ({ ids }) => ids[0].id,
        () => outcomeOf(role),
      )
      .finally(client.close);
  }

  /** A client of another CA, with the name `signalbox`. */
  async function foreigner(name) {
    const folder = join(api.servers.dir, name);
    await mutualTls(folder);
    const { cert, key } = identityIn(folder);
    return { caFile: join(folder, "ca.crt"), tls: { cert, key } };
  }

  test("one from the admin CA is an admin's, unless that CA signs everybody's", async () => {
    const { caFile, tls } = await foreigner("admins");
    expect(await roleAt(await serve({}), tls)).toMatch(/^UNAUTHENTICATED/);
    const address = await serve({ admin_root_cafile_path: caFile });
    expect(await roleAt(address, tls)).toBe("admin");
    expect(await roleAt(address, api.tlsOf("unmapped"))).toMatch(/^PERMISSION_DENIED/);
    const shared = await serve({ admin_root_cafile_path: caFile, root_cafile_path: caFile });
    expect(await roleAt(shared, tls)).toMatch(/^PERMISSION_DENIED/);
  });

  test("a server's cannot be used as a client's", async () => {
    expect(await roleAt(await serve({}), identityIn(join(api.secrets, "nats")))).toMatch(/^UNAUTHENTICATED/);
  });

  test("one that expires stops working on a connection that is open", async () => {
    const { forge } = api.as("viewer");
    expect(await outcomeOf(forge.findPowerShelfIds({}))).toBe("OK");
    const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 3 * 365 * 24 * 3600_000);
    onTestFinished(() => later.mockRestore());
    expect(await outcomeOf(forge.findPowerShelfIds({}, { deadline: Infinity }))).toMatch(
      /^UNAUTHENTICATED.* expired at/,
    );
  });

  test("a renewed certificate and a new CA are taken up without a restart, and a broken file is not", async () => {
    const secrets = join(api.servers.dir, "renewed");
    await cp(api.secrets, secrets, { recursive: true });
    const [cert, ca] = ["tls.crt", "ca.crt"].map((name) => join(secrets, "component-manager", name));
    const log = { info() {}, warn: vi.fn(), error() {} };
    onTestFinished(logCertificates(log));
    const address = await serve({ identity_pemfile_path: cert, root_cafile_path: ca });
    const onDisk = async () => new X509Certificate(await readFile(cert)).fingerprint256;
    async function served() {
      const socket = connectTls({ host: "127.0.0.1", port: address.split(":")[1], ca: api.tlsOf().ca });
      await once(socket, "secureConnect");
      const { fingerprint256 } = socket.getPeerCertificate();
      socket.destroy();
      return fingerprint256;
    }
    const first = await served();
    await initSite(secrets, { ...SERVERS, renew: true });
    const renewed = await onDisk();
    expect(renewed).not.toBe(first);
    await expect.poll(served).toBe(renewed);

    const { caFile, tls } = await foreigner("successor");
    await copyFile(caFile, ca);
    await expect.poll(() => roleAt(address, tls)).toMatch(/^PERMISSION_DENIED: signalbox has no role/);
    expect(await roleAt(address, api.tlsOf("admin"))).toMatch(/^UNAUTHENTICATED/);

    log.warn.mockClear();
    await writeFile(cert, await readFile(join(secrets, "nats/tls.crt")));
    await expect.poll(() => log.warn.mock.lastCall?.[1]).toContain("keeping the certificates in use");
    expect(await served()).toBe(renewed);
  });
});
