import { X509Certificate } from "node:crypto";
import { copyFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { SITE_BMC_LOGIN_PATH } from "@signalbox/model";
import { BmcFailureKind as Kind } from "@signalbox/proto/internal";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { FACTORY_RESET_BMC, RESTART_SYSTEM, startRig } from "./gateway.fixture.ts";
import { certificate, LOGIN, redfishError, startOtherBmc } from "./other-bmc.fixture.ts";

let rig: Awaited<ReturnType<typeof startRig>>;
let identity: ReturnType<typeof certificate>;
let serial = 0;
beforeAll(async () => {
  rig = await startRig();
  identity = certificate(rig.servers.dir, "self");
});
afterAll(() => rig.stop());

/** A BMC that is dialled directly, and a gateway for its port. */
async function setUp(settings = {}, own = identity) {
  const device = await startOtherBmc(own);
  const gateway = await rig.startGateway({ port: device.port, ...settings });
  onTestFinished(async () => {
    await gateway.stop();
    await device[Symbol.asyncDispose]();
  });
  const bmc = await rig.enrol(`02:AA:00:00:00:${String(++serial).padStart(2, "0")}`, "127.0.0.1", LOGIN);
  const on = (path, reply) => {
    device.intercept = (call, response) => (call.path === path ? reply(call, response) : undefined);
  };
  return { device, bmc, on };
}

function replaceCertificate({ server }, name) {
  server.setSecureContext(certificate(rig.servers.dir, name));
  server.closeAllConnections();
}

describe("reading", () => {
  test("a tray is found through opaque, absolute and paged links", async () => {
    const { device, bmc } = await setUp();
    expect(await rig.inspect(bmc, { withInventory: true })).toMatchObject({
      isSwitch: true,
      serialNumber: "ACME-42",
      model: "N5200_LD",
      partNumber: "",
      powerState: "poweringon",
      health: "Warning",
      report: { chassis: [{ id: "mgx_nvswitch_0" }, { id: "Board" }], firmwareVersions: {} },
    });
    expect(device.requests[0].headers).not.toHaveProperty("authorization");
    for (const { headers } of device.requests) {
      expect(headers).toMatchObject({ accept: "application/json", "odata-version": "4.0" });
    }
  });

  test("looks keep their connections, and an action gets its own", async () => {
    const { device, bmc } = await setUp();
    let connections = 0;
    device.server.on("secureConnection", () => connections++);
    await rig.inspect(bmc);
    expect({ connections, requests: device.requests.length }).toEqual({ connections: 1, requests: 7 });
    await rig.reset(bmc, RESTART_SYSTEM);
    expect(device.posts()[0].headers.connection).toBe("close");
  });

  test("a resource that has moved is discovered again", async () => {
    const { device, bmc } = await setUp();
    await rig.inspect(bmc);
    device.resources["hosts/9"] = { PowerState: null };
    device.resources.hosts.Members = [{ "@odata.id": "/redfish/v1/hosts/9" }];
    delete device.resources["hosts/1"];
    expect(await rig.inspect(bmc)).toMatchObject({ serialNumber: "ACME-42", powerState: "unknown" });
  });

  test("another kind of machine is described, and not called a switch", async () => {
    const { device, bmc } = await setUp();
    device.resources["boxes/2"].Id = "GPU_0";
    expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: false, serialNumber: "BOARD-1" });
  });

  test("a GET is repeated once after a cut connection or a 500", async () => {
    const { bmc, on } = await setUp();
    const replies = [(response) => response.destroy() && "handled", () => undefined, () => [500]];
    on("hosts/1", (_, response) => replies.shift()?.(response));
    expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
    expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
    expect(replies).toEqual([]);
  });

  test("a redirect is followed on the BMC, a few times, and never to another port", async () => {
    const { device, bmc, on } = await setUp();
    await using elsewhere = await startOtherBmc(identity);
    device.resources.moved = device.resources.hosts;
    on("hosts", () => [308, "", { Location: "moved" }]);
    expect(await rig.inspect(bmc)).toMatchObject({ powerState: "poweringon" });
    on("hosts/1", () => [302, "", { Location: "1" }]);
    expect((await rig.inspect(bmc)).message).toMatch(/redirects .* more than 3 times/);
    for (const Location of [
      `https://127.0.0.1:${elsewhere.port}/`,
      `//127.0.0.1:${elsewhere.port}/`,
      `http://127.0.0.1:${device.port}/`,
    ]) {
      on("hosts/1", () => [307, "", { Location }]);
      expect(await rig.inspect(bmc)).toEqual({ kind: Kind.BAD_ANSWER, message: expect.stringMatching(/another host/) });
    }
    expect(elsewhere.requests).toEqual([]);
  });

  test("a body that trickles for ever ends at the deadline", async () => {
    const { bmc, on } = await setUp({ timeout: "1s" });
    on("hosts", (_, response) => response.writeHead(200).write("{") && "handled");
    expect((await rig.inspect(bmc)).message).toMatch(/timed out after 1 s/);
  });

  test("a password that the BMC echoes is redacted", async () => {
    const { bmc, on } = await setUp();
    on("hosts", ({ headers }) => [400, redfishError("Odd", `${LOGIN.password} in ${headers.authorization}`)]);
    expect((await rig.inspect(bmc)).message).toMatch(/: \[redacted] in Basic \[redacted]$/);
  });

  test("a port that is closed reads as a connection failure", async () => {
    const { device, bmc } = await setUp();
    await device[Symbol.asyncDispose]();
    expect(await rig.inspect(bmc)).toEqual({
      kind: Kind.UNREACHABLE,
      message: expect.stringMatching(/cannot connect/),
    });
    expect((await rig.reset(bmc, RESTART_SYSTEM)).outcome).toBe("rejected");
  });
});

describe("logging in", () => {
  test("with Basic switched off, a session is used, renewed when it ends, and logged out of", async () => {
    const { device, bmc, on } = await setUp();
    device.basic = false;
    let ended = false;
    on("hosts", () => {
      if (!ended) device.sessions.clear();
      ended = true;
    });
    expect(await rig.inspect(bmc)).toMatchObject({ serialNumber: "ACME-42" });
    expect((await rig.reset(bmc, RESTART_SYSTEM)).outcome).toBe("completed");
    expect(device.done).toHaveLength(1);
    expect(device.sessions.size).toBe(0);
  });

  test("a stray 401 heals even when the BMC has no session to spare", async () => {
    const { device, bmc } = await setUp();
    const strays = [[401]];
    device.intercept = ({ path }) => {
      if (path === "logins") return [503, redfishError("SessionLimitExceeded", "Full.")];
      return path === "boxes" ? strays.pop() : undefined;
    };
    expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
    expect(device.requests.filter(({ path }) => path === "logins")).toHaveLength(1);
  });
});

describe("a BMC that demands a new password", () => {
  const site = { username: "", password: "the-site-wide-password" };
  const first = { firstPassword: { version: 0, perSwitch: false } };

  async function setUpFactoryFresh(onPatch = (_response) => [204]) {
    const { device, bmc } = await setUp();
    device.intercept = ({ method, path, headers, body }, response) => {
      if (device.password !== LOGIN.password || path === "") return undefined;
      if (path !== "users/3") return [403, redfishError("PasswordChangeRequired", "Change it.", "/redfish/v1/users/3")];
      if (method === "GET") return [200, {}, { ETag: 'W/"7"' }];
      if (headers["if-match"] !== '"7"') return [412];
      const reply = onPatch(response);
      if (reply[0] !== 400) device.password = body.Password;
      return reply;
    };
    await rig.vault.write(SITE_BMC_LOGIN_PATH, site);
    return { device, bmc, managed: () => rig.vault.read(bmc.loginPaths[0]) };
  }

  test("is given the site-wide one, only when there is one and the caller asks", async () => {
    const { device, bmc, managed } = await setUpFactoryFresh();
    expect(await rig.inspect(bmc)).toMatchObject({ kind: Kind.PASSWORD_CHANGE_REQUIRED });
    await rig.vault.delete(SITE_BMC_LOGIN_PATH);
    expect(await rig.inspect(bmc, first)).toMatchObject({ kind: Kind.PASSWORD_CHANGE_REQUIRED });
    await rig.vault.write(SITE_BMC_LOGIN_PATH, site);
    expect(await rig.inspect(bmc, first)).toMatchObject({ isSwitch: true });
    expect(device.password).toBe(site.password);
    expect(await managed()).toEqual({ username: LOGIN.username, password: site.password });
  });

  test("converges with the vault when the reply to the change is lost", async () => {
    const { bmc, managed } = await setUpFactoryFresh((response) => response.destroy() && "handled");
    expect(await rig.inspect(bmc, first)).toMatchObject({ kind: Kind.UNREACHABLE });
    expect(await rig.inspect(bmc, first)).toMatchObject({ isSwitch: true });
    expect((await managed()).password).toBe(site.password);
    expect(await rig.vault.list("signalbox/gateway/new-login/", "", 0)).toEqual([]);
  });

  test("keeps its old login when it turns the new one down", async () => {
    const { bmc, managed } = await setUpFactoryFresh(() => [400, redfishError("Format", `${site.password} is weak.`)]);
    expect((await rig.inspect(bmc, first)).message).toMatch(/\[redacted] is weak/);
    expect(await managed()).toEqual(LOGIN);
    expect(await rig.inspect(bmc)).toMatchObject({ kind: Kind.PASSWORD_CHANGE_REQUIRED });
  });
});

describe("trust", () => {
  test("pinned: another certificate is sent nothing, until the pin is forgotten", async () => {
    const { device, bmc } = await setUp();
    await rig.inspect(bmc);
    replaceCertificate(device, "second");
    device.requests.length = 0;
    expect(await rig.inspect(bmc)).toEqual({
      certificate: expect.stringMatching(/^[0-9A-F:]{95}$/),
      kind: Kind.CERTIFICATE_CHANGED,
      message: expect.stringMatching(/is pinned/),
    });
    expect((await rig.reset(bmc, RESTART_SYSTEM)).outcome).toBe("rejected");
    expect(device.requests).toEqual([]);
    expect((await rig.gateway.forgetBmc(bmc)).pin).toBe(new X509Certificate(identity.cert).fingerprint256);
    expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
  });

  test("pinned: a certificate that our flash brings in the middle of a reading raises no doubt", async () => {
    const { device, bmc, on } = await setUp();
    await rig.inspect(bmc);
    on("hosts/1", () => {
      on("nothing", () => undefined);
      replaceCertificate(device, "flashed");
    });
    const flashed = { ...bmc, serialNumber: "ACME-42", flashKey: "flash" };
    expect(await rig.inspect(flashed)).toMatchObject({ kind: Kind.NOT_ASKED });
    expect(await rig.inspect(flashed)).toMatchObject({ isSwitch: true });
  });

  test("pinned: a connection that is already open is judged too", async () => {
    const { bmc } = await setUp();
    await rig.inspect(bmc);
    await rig.servers.db.$client.query("update gateway.bmcs set pin = 'AA:BB' where mac = $1", [bmc.mac]);
    expect(await rig.inspect(bmc)).toMatchObject({ kind: Kind.CERTIFICATE_CHANGED });
  });

  test("pinned: a device that refuses the login is not pinned, and a factory reset drops the pin", async () => {
    const { device, bmc } = await setUp();
    device.password = "someone else's";
    await rig.inspect(bmc);
    expect(await rig.gateway.forgetBmc(bmc)).toEqual({ pin: "", hadHold: true });
    device.password = LOGIN.password;
    await rig.inspect(bmc);
    await rig.reset(bmc, FACTORY_RESET_BMC);
    replaceCertificate(device, "wiped");
    expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
  });

  test("ca: the certificate must come from the site's CA and name the BMC", async () => {
    const issuer = certificate(rig.servers.dir, "ca");
    const { device, bmc } = await setUp({ tls: "ca", ca_file: issuer.certFile });
    expect((await rig.inspect(bmc)).message).toMatch(/does not verify against the site's CA/);
    device.server.setSecureContext(certificate(rig.servers.dir, "neighbour", { issuer, ip: "127.0.0.9" }));
    expect((await rig.inspect(bmc)).message).toMatch(/does not name 127.0.0.1/);
    expect(device.requests).toEqual([]);
    device.server.setSecureContext(certificate(rig.servers.dir, "signed", { issuer }));
    expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
    await expect(rig.startGateway({ tls: "ca", ca_file: issuer.keyFile })).rejects.toThrow(/holds no PEM certificate/);
  });

  test("ca: a new CA is taken up without a restart", async () => {
    const [old, issuer] = ["old-ca", "new-ca"].map((name) => certificate(rig.servers.dir, name));
    const { device, bmc } = await setUp({ tls: "ca", ca_file: old.certFile });
    device.server.setSecureContext(certificate(rig.servers.dir, "reissued", { issuer }));
    expect((await rig.inspect(bmc)).message).toMatch(/does not verify against the site's CA/);
    await copyFile(issuer.certFile, old.certFile);
    await expect.poll(() => rig.inspect(bmc), { interval: 250 }).toMatchObject({ isSwitch: true });
  });

  test("unverified: any certificate will do", async () => {
    const { device, bmc } = await setUp({ tls: "unverified" });
    await rig.inspect(bmc);
    replaceCertificate(device, "any");
    expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
  });

  test("with connect_to, the BMC's own address stays in Host, in brackets for IPv6", async () => {
    await using proxy = await startOtherBmc(identity);
    await using _ = await rig.startGateway({ connect_to: `127.0.0.1:${proxy.port}` });
    await rig.inspect(await rig.enrol("02:AB:00:00:00:01", "::1", LOGIN));
    expect(proxy.requests[0].headers.host).toBe("[::1]");
  });
});

describe("resets", () => {
  test("go to the advertised targets, under the advertised parameter", async () => {
    const { device, bmc } = await setUp();
    device.resources["minders/1"].Actions["#Manager.ResetToDefaults"] = {
      target: "/redfish/v1/do/wipe",
      "@Redfish.ActionInfo": "/redfish/v1/info",
    };
    device.resources.info = { Parameters: [{ Name: "ResetToDefaultsType", AllowableValues: ["ResetAll"] }] };
    expect((await rig.reset(bmc, RESTART_SYSTEM)).outcome).toBe("completed");
    expect((await rig.reset(bmc, FACTORY_RESET_BMC)).outcome).toBe("completed");
    expect(device.done).toEqual([
      { path: "do/restart", body: { ResetType: "ForceRestart" } },
      { path: "do/wipe", body: { ResetToDefaultsType: "ResetAll" } },
    ]);
  });

  const second = (collection) => (resources) =>
    resources[collection].Members.push({ "@odata.id": `/redfish/v1/${collection}/2` });
  test.each([
    ["a manager without the action", FACTORY_RESET_BMC, (r) => delete r["minders/1"].Actions, /does not offer/],
    [
      "a type that is not allowed",
      RESTART_SYSTEM,
      (r) => r["hosts/1"].Actions["#ComputerSystem.Reset"]["ResetType@Redfish.AllowableValues"].pop(),
      /only On/,
    ],
    ["several systems", RESTART_SYSTEM, second("hosts"), /has several/],
    ["several managers", FACTORY_RESET_BMC, second("minders"), /has several/],
  ])("%s is unsupported, and nothing is sent in its place", async (_, kind, bend, message) => {
    const { device, bmc } = await setUp();
    bend(device.resources);
    expect(await rig.reset(bmc, kind)).toEqual({
      outcome: "unsupported",
      message: expect.stringMatching(message),
    });
    expect(device.posts()).toEqual([]);
  });

  test("among several systems and managers, links say which is meant", async () => {
    const { device, bmc } = await setUp();
    const { resources } = device;
    resources["boxes/2"].Links = { ComputerSystems: [...resources.hosts.Members] };
    resources["hosts/1"].Links.ManagedBy = [...resources.minders.Members];
    for (const name of ["hosts", "minders"]) resources[name].Members.unshift({ "@odata.id": `/redfish/v1/${name}/0` });
    await rig.reset(bmc, RESTART_SYSTEM);
    await rig.reset(bmc, FACTORY_RESET_BMC);
    expect(device.done.map(({ path }) => path)).toEqual(["do/restart", "do/wipe"]);
  });

  const cutBody = (_, response) => {
    response.writeHead(200, { "Content-Length": 99 }).write("{", () => response.destroy());
    return "handled";
  };
  test.each([
    ["200 with its body cut", cutBody, "completed", 1],
    ["a web page", () => [200, "<html>"], "unknown", 1],
    ["500", () => [500], "unknown", 1],
    ["303", () => [303, "", { Location: "/redfish/v1/do/restart" }], "unknown", 1],
    ["400", () => [400], "failed", 1],
    ["400 for the type", () => [400, redfishError("ActionParameterNotSupported", "No.")], "unsupported", 1],
    ["405", () => [405], "unsupported", 1],
    ["409", () => [409], "rejected", 2],
    ["403 with a web page", () => [403, "<html>"], "rejected", 2],
    [
      "503 for an hour",
      () => [503, "", { "Retry-After": new Date(Date.now() + 3_600_000).toUTCString() }],
      "rejected",
      2,
    ],
  ])("an answer of %s is sent again only if nothing was done", async (name, reply, outcome, sent) => {
    const { device, bmc, on } = await setUp();
    on("do/restart", reply);
    expect((await rig.reset(bmc, RESTART_SYSTEM, name)).outcome).toBe(outcome);
    expect((await rig.reset(bmc, RESTART_SYSTEM, name)).outcome).toBe(outcome);
    expect(device.posts()).toHaveLength(sent);
  });

  test("a login that goes unanswered after a 401 to the action is a rejection, not an unknown outcome", async () => {
    const { device, bmc } = await setUp();
    device.intercept = ({ method, path }, response) => {
      if (path === "logins") return response.destroy() && "handled";
      return method === "POST" ? [401] : undefined;
    };
    expect((await rig.reset(bmc, RESTART_SYSTEM)).outcome).toBe("rejected");
  });

  test("an action is not sent when the deadline is nearly spent", async () => {
    const { device, bmc, on } = await setUp({ timeout: "2s" });
    on("hosts/1", () => sleep(1550));
    expect((await rig.reset(bmc, RESTART_SYSTEM)).outcome).toBe("rejected");
    expect(device.posts()).toEqual([]);
  });

  test("a target on another port is sent nothing", async () => {
    const { device, bmc } = await setUp();
    await using elsewhere = await startOtherBmc(identity);
    device.resources["hosts/1"].Actions["#ComputerSystem.Reset"].target =
      `https://127.0.0.1:${elsewhere.port}/redfish/v1/do/restart`;
    expect(await rig.reset(bmc, RESTART_SYSTEM)).toEqual({
      outcome: "rejected",
      message: expect.stringMatching(/another host/),
      seen: {
        result: { $case: "failure", value: { kind: Kind.BAD_ANSWER, message: expect.stringMatching(/another host/) } },
      },
    });
    expect(elsewhere.requests).toEqual([]);
  });

  test.each([
    [
      "is the task itself, and completes",
      [
        [200, { TaskState: "Running" }],
        [200, { TaskState: "Completed" }],
      ],
      "completed",
    ],
    [
      "is the task itself, and completes as Critical",
      [[200, { TaskState: "Completed", TaskStatus: "Critical" }]],
      "failed",
    ],
    ["gives the action's own error", [[202], [400, redfishError("Odd", "No.")]], "failed"],
    ["asks for a long wait", [[202, "", { "Retry-After": "30" }]], "completed"],
    ["no longer takes the login", [[401]], "completed"],
  ])("202 with a monitor that %s", async (_, polls, outcome) => {
    const { device, bmc } = await setUp();
    device.intercept = ({ path }) => {
      if (path === "do/wipe") return [202, "", { Location: "/redfish/v1/watch/x" }];
      return path === "watch/x" ? polls.shift() : undefined;
    };
    expect((await rig.reset(bmc, FACTORY_RESET_BMC)).outcome).toBe(outcome);
    expect(polls).toEqual([]);
    expect(device.requests.at(-1).path).toBe("watch/x");
  });

  test("one action at a time reaches a BMC, whichever replica is asked", async () => {
    const { device, bmc, on } = await setUp();
    await using _ = await rig.startGateway({ port: device.port });
    const inFlight = [];
    on("do/restart", async () => {
      const { rows } = await rig.servers.db.$client.query(
        "select key from gateway.resets where mac = $1 and outcome = 'in_flight'",
        [bmc.mac],
      );
      inFlight.push([rows.length, device.posts().length - device.done.length]);
    });
    const ask = (key) => expect.poll(async () => (await rig.reset(bmc, RESTART_SYSTEM, key)).outcome).toBe("completed");
    await Promise.all(["a", "b", "c", "d"].map(ask));
    expect(inFlight).toEqual(Array(4).fill([1, 1]));
  });
});
