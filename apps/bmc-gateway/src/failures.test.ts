// Every way in which a Redfish exchange can fail, over real sockets. Each case has a BMC of its own.
import { once } from "node:events";
import { createServer } from "node:net";
import { bmcProblem } from "@signalbox/identity";
import { BmcFailureKind as Kind } from "@signalbox/proto/internal";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startRig } from "./gateway.fixture.ts";
import { addParts, certificate, LOGIN, redfishError, startOtherBmc } from "./other-bmc.fixture.ts";

const SUMMARY = { health: { withSensors: false } };
const EVERYTHING = { withInventory: true, health: { withSensors: true } };

let rig: Awaited<ReturnType<typeof startRig>>;
let identity: ReturnType<typeof certificate>;
let port: number;
let taken = 1;
beforeAll(async () => {
  rig = await startRig();
  identity = certificate(rig.servers.dir, "self");
  const first = await startOtherBmc(identity, "127.0.7.1");
  port = first.port;
  // A request gets one second, and two when it is repeated.
  await rig.startGateway({ port, timeout: "8s" });
  return first[Symbol.asyncDispose];
});
afterAll(() => rig.stop());

function nextBmc() {
  const number = ++taken;
  return rig.enrol(`02:AC:00:00:00:${number.toString(16).padStart(2, "0").toUpperCase()}`, `127.0.7.${number}`, LOGIN);
}

async function setUp() {
  const bmc = await nextBmc();
  const device = await startOtherBmc(identity, bmc.ip, port);
  addParts(device.resources);
  return Object.assign(device, { bmc });
}

const hang = () => "handled";
const cut = (_, response) => response.destroy() && "handled";
const cutBody = (_, response) => {
  response.writeHead(200, { "Content-Length": 99 }).write("{", () => response.destroy());
  return "handled";
};
const trickle = (_, response) => response.writeHead(200).write("{") && "handled";
const garbage = (_, response) => response.socket.end("220 ready\r\n") && "handled";
const status =
  (...reply) =>
  () =>
    reply;

/** These bend a BMC. */
const at = (path, reply) => (device) => {
  device.intercept = (call, response) => (call.path === path ? reply(call, response) : undefined);
};
const always = (reply) => (device) => {
  device.intercept = reply;
};
const withoutBasic = (login) => (device) => {
  device.basic = false;
  at("logins", login)(device);
};
const wrongPassword = (intercept?) => (device) =>
  Object.assign(device, { password: "another" }, intercept && { intercept });

const FULL = status(503, redfishError("SessionLimitExceeded", "Full."));
const PASSES = false;
const NEEDS_OPERATOR = true;

/** What one resource can do wrong. */
const OF_A_RESOURCE = [
  ["no answer", hang, Kind.SERVER_ERROR, PASSES, /did not answer GET .* though it answers otherwise/],
  ["a cut connection", cut, Kind.SERVER_ERROR, PASSES, /though it answers otherwise/],
  ["a cut body", cutBody, Kind.SERVER_ERROR, PASSES, /broke off/],
  ["a body that never ends", trickle, Kind.SERVER_ERROR, PASSES, /broke off: timed out/],
  ["another protocol", garbage, Kind.BAD_ANSWER, NEEDS_OPERATOR, /is not HTTP/],
  ["a web page", status(200, "<html>"), Kind.BAD_ANSWER, NEEDS_OPERATOR, /a web page/],
  ["broken JSON", status(200, '{"a":'), Kind.BAD_ANSWER, NEEDS_OPERATOR, /not Redfish JSON/],
  ["no body", status(204), Kind.BAD_ANSWER, NEEDS_OPERATOR, /not Redfish JSON/],
  ["3 MiB", status(200, "x".repeat(3 << 20)), Kind.BAD_ANSWER, NEEDS_OPERATOR, /larger than 2 MiB/],
  ["a redirect to itself", status(302, "", { Location: "?" }), Kind.BAD_ANSWER, NEEDS_OPERATOR, /more than 3 times/],
  ["a redirect to nowhere", status(302), Kind.BAD_ANSWER, NEEDS_OPERATOR, /302/],
  ["a redirect away", status(307, "", { Location: "//127.0.7.1/" }), Kind.BAD_ANSWER, NEEDS_OPERATOR, /another host/],
  ...[400, 405, 412, 501].map((code) => [code, status(code), Kind.BAD_ANSWER, NEEDS_OPERATOR, RegExp(`${code}`)]),
  ["401 to a login that works", status(401), Kind.FORBIDDEN, NEEDS_OPERATOR, /the login works, but/],
  [
    "403 for a privilege",
    status(403, redfishError("InsufficientPrivilege", "No.")),
    Kind.FORBIDDEN,
    NEEDS_OPERATOR,
    /lacks a privilege/,
  ],
  ["403 with a web page", status(403, "<html>"), Kind.FORBIDDEN, NEEDS_OPERATOR, /^access is forbidden/],
  ...[408, 409, 500, 502, 504].map((code) => [code, status(code), Kind.SERVER_ERROR, PASSES, RegExp(`${code}`)]),
  ...[429, 503].map((code) => [code, status(code, "", { "Retry-After": "30" }), Kind.BUSY, PASSES, /is busy/]),
];

const OF_THE_BMC = [
  ...OF_A_RESOURCE.map(([name, reply, ...rest]) => [`${name} for the list of chassis`, at("boxes", reply), ...rest]),
  ["silence", always(hang), Kind.UNREACHABLE, PASSES, /did not answer GET \/redfish\/v1: timed out after 2 s/],
  ["cut connections", always(cut), Kind.UNREACHABLE, PASSES, /did not answer/],
  ["a closed port", (device) => device[Symbol.asyncDispose](), Kind.UNREACHABLE, PASSES, /ECONNREFUSED/],
  ["404 for the root", always(status(404)), Kind.SERVER_ERROR, PASSES, /404/],
  ["401 for the root, which is sent no login", always(status(401)), Kind.BAD_ANSWER, NEEDS_OPERATOR, /401/],
  [
    "endless pages",
    at("boxes", status(200, { "Members@odata.nextLink": "/redfish/v1/boxes" })),
    Kind.BAD_ANSWER,
    NEEDS_OPERATOR,
    /do not end/,
  ],
  [
    "a link that is not text",
    at("boxes", status(200, { Members: [{ "@odata.id": "/a\0" }] })),
    Kind.BAD_ANSWER,
    NEEDS_OPERATOR,
    /not text/,
  ],
  ["500 for a chassis that may be the switch's", at("boxes/2", status(500)), Kind.SERVER_ERROR, PASSES, /500/],
  ["a wrong password", wrongPassword(), Kind.LOGIN_REFUSED, NEEDS_OPERATOR, /refused the login/],
  [
    "a wrong password, and no session service",
    wrongPassword(({ path }) => (path === "logins" ? [405] : undefined)),
    Kind.LOGIN_REFUSED,
    NEEDS_OPERATOR,
    /refused the login/,
  ],
  [
    "a wrong password for Basic, which is offered, and no session to spare",
    wrongPassword(({ path }) =>
      path === "logins" ? FULL() : path ? [401, "", { "WWW-Authenticate": "Basic" }] : undefined,
    ),
    Kind.LOGIN_REFUSED,
    NEEDS_OPERATOR,
    /refused the login/,
  ],
  [
    "a demand for a new password",
    at("boxes", status(403, redfishError("PasswordChangeRequired", "Change it."))),
    Kind.PASSWORD_CHANGE_REQUIRED,
    NEEDS_OPERATOR,
    /demands a new password/,
  ],
  ["without Basic, the session limit", withoutBasic(FULL), Kind.BUSY, PASSES, /no session is free/],
  [
    "without Basic, the session limit as 400",
    withoutBasic(status(400, redfishError("SessionLimitExceeded", "Full."))),
    Kind.BUSY,
    PASSES,
    /no session is free/,
  ],
  ["without Basic, 500 for the login", withoutBasic(status(500)), Kind.SERVER_ERROR, PASSES, /500 to a login/],
  ["without Basic, a cut login", withoutBasic(cut), Kind.SERVER_ERROR, PASSES, /did not answer POST/],
  ["without Basic, 403 for the login", withoutBasic(status(403)), Kind.FORBIDDEN, NEEDS_OPERATOR, /403 to a login/],
  [
    "without Basic, a login without a token",
    withoutBasic(status(201, {})),
    Kind.BAD_ANSWER,
    NEEDS_OPERATOR,
    /no token/,
  ],
];

function expectFailure(failure, kind, needsOperator, message) {
  expect(failure).toEqual({ kind, message: expect.stringMatching(message) });
  expect(bmcProblem({ $case: "failure", value: failure }, null)).toMatchObject({ needsOperator });
}

describe.concurrent("X38 a failure is reported as what it is", () => {
  test.each(OF_THE_BMC)("%s", async (_, bend, kind, needsOperator, message) => {
    await using device = await setUp();
    await bend(device);
    expectFailure(await rig.inspect(device.bmc, SUMMARY), kind, needsOperator, message);
  });

  test.each([
    ["plain HTTP", (socket) => socket.end("HTTP/1.1 400 No\r\n\r\n"), Kind.BAD_ANSWER, NEEDS_OPERATOR, /not speak TLS/],
    ["a cut handshake", (socket) => socket.destroy(), Kind.UNREACHABLE, PASSES, /cannot connect/],
    ["a handshake that hangs", () => {}, Kind.UNREACHABLE, PASSES, /cannot connect .* timed out after 2 s/],
  ])("%s", async (_, greet, kind, needsOperator, message) => {
    const bmc = await nextBmc();
    await using server = createServer((socket) => socket.on("error", () => {}).once("data", () => greet(socket)));
    await once(server.listen(port, bmc.ip), "listening");
    expectFailure(await rig.inspect(bmc, SUMMARY), kind, needsOperator, message);
  });

  test.each([
    ["no answer", hang],
    ["a cut connection", cut],
    ["a cut body", cutBody],
    ["500", status(500)],
    ["503", status(503)],
  ])("%s, once, is no failure at all", async (_, reply) => {
    await using device = await setUp();
    const replies = [reply];
    at("boxes", (call, response) => replies.pop()?.(call, response))(device);
    expect(await rig.inspect(device.bmc, SUMMARY)).toMatchObject({ serialNumber: "ACME-42" });
  });

  test("a BMC that falls silent in the middle of a reading is unreachable, and its parts are not blamed", async () => {
    await using device = await setUp();
    at("images/a", (call, response) => always(cut)(device) ?? cut(call, response))(device);
    expect(await rig.inspect(device.bmc, EVERYTHING)).toMatchObject({ kind: Kind.UNREACHABLE });
  });

  test("a tray that dies while its login is held back is unreachable", async () => {
    await using device = await setUp();
    wrongPassword()(device);
    await rig.inspect(device.bmc, SUMMARY);
    await device[Symbol.asyncDispose]();
    expect(await rig.inspect(device.bmc, SUMMARY)).toMatchObject({ kind: Kind.UNREACHABLE });
  });

  test("while no session is free the account is not locked, and the first free one ends the trouble", async () => {
    await using device = await setUp();
    withoutBasic(FULL)(device);
    for (let round = 0; round < 12; round++) {
      expect(await rig.inspect(device.bmc, SUMMARY)).toMatchObject({ kind: Kind.BUSY });
      await rig.endHold(device.bmc);
    }
    expect(device.requests.filter(({ headers }) => headers.authorization)).toHaveLength(6);
    always(() => undefined)(device);
    expect(await rig.inspect(device.bmc, SUMMARY)).toMatchObject({ serialNumber: "ACME-42" });
  });
});

describe.concurrent("X38 a part that fails costs only that part", () => {
  const TRAY = { serialNumber: "ACME-42", powerState: "poweringon" };
  const DRY = [
    { label: "front", detectorState: "OK" },
    { label: "rear", detectorState: "OK" },
  ];
  const knownFrom = ({ healthReadings }) => ({ health: { known: { detectors: healthReadings.detectors } } });

  test.each([...OF_A_RESOURCE, [404, status(404), Kind.SERVER_ERROR, PASSES, /404/]])(
    "%s for one firmware entry",
    async (_, reply, _kind, _needsOperator, message) => {
      await using device = await setUp();
      at("images/a", reply)(device);
      const tray = await rig.inspect(device.bmc, EVERYTHING);
      expect(tray).toMatchObject({ ...TRAY, healthReadings: { detectors: DRY } });
      expect(tray.report.firmwareVersions).toEqual({ b: "2" });
      expect(tray.report.service[0].inventories).toEqual([{ id: "a" }, { id: "b", version: "2" }]);
      expect(tray.report.lastExplorationError).toMatch(message);
    },
  );

  const problem = expect.stringContaining("500");
  test.each([
    ["updates", { report: { lastExplorationError: problem, service: [{ inventories: [] }] } }],
    ["hosts", { powerState: "unknown", healthReadings: { parts: [{ problem: "" }, { problem }], detectors: DRY } }],
    ["hosts/1", { powerState: "unknown", healthReadings: { parts: [{ problem: "" }, { problem }], detectors: DRY } }],
    ["boxes/1", { healthReadings: { detectorsProblem: problem, sensors: { chassis: [{ problem }] } } }],
    ["ropes", { healthReadings: { detectorsProblem: problem, sensors: { sensors: [{ reading: 30 }] } } }],
    ["ropes/1", { healthReadings: { detectors: [{ problem }, DRY[1]] } }],
    ["dials", { healthReadings: { detectors: DRY, sensors: { sensors: [], chassis: [{ name: "Board", problem }] } } }],
    ["dials/1", { healthReadings: { detectors: DRY, sensors: { sensors: [{ problem }] } } }],
  ])("500 for %s", async (path, wanted) => {
    await using device = await setUp();
    at(path, status(500))(device);
    expect(await rig.inspect(device.bmc, EVERYTHING)).toMatchObject({ ...TRAY, ...wanted });
  });

  test("without the tray's chassis it is read on, if the system says which tray it is", async () => {
    await using device = await setUp();
    const known = knownFrom(await rig.inspect(device.bmc, SUMMARY));
    at("boxes/2", status(500))(device);
    device.resources["hosts/1"].SerialNumber = "ACME-42";
    expect(await rig.inspect(device.bmc, known)).toMatchObject({ ...TRAY, healthReadings: { detectors: DRY } });
    delete device.resources["hosts/1"].SerialNumber;
    expect(await rig.inspect(device.bmc, known)).toMatchObject({ kind: Kind.SERVER_ERROR });
  });

  test("H19 a summary reads each known detector, since the status above them stays OK", async () => {
    await using device = await setUp();
    const known = knownFrom(await rig.inspect(device.bmc, SUMMARY));
    device.resources["ropes/2"].DetectorState = "Critical";
    device.requests.length = 0;
    const { detectors } = (await rig.inspect(device.bmc, known)).healthReadings;
    expect(detectors).toMatchObject([DRY[0], { label: "rear", detectorState: "Critical" }]);
    expect(device.requests.map(({ path }) => path)).toEqual(["boxes/2", "hosts/1", "ropes/1", "ropes/2"]);
  });

  test("H19 known detectors keep their labels, outlast a list that fails, and are followed when they move", async () => {
    await using device = await setUp();
    const { health } = knownFrom(await rig.inspect(device.bmc, SUMMARY));
    const read = async (withSensors) =>
      (await rig.inspect(device.bmc, { health: { ...health, withSensors } })).healthReadings.detectors;
    always(({ path }) => (["ropes", "ropes/1"].includes(path) ? [500] : undefined))(device);
    expect(await read(true)).toMatchObject([{ label: "front", problem }, DRY[1]]);

    always(() => undefined)(device);
    const { resources } = device;
    resources["boxes/1"].LeakDetectors = { "@odata.id": "/redfish/v1/moved" };
    Object.assign(resources, { moved: { Members: [resources.ropes.Members[1]] }, "ropes/1": undefined });
    expect(await read(false)).toMatchObject([DRY[1]]);
  });

  test("a password that a part echoes is redacted", async () => {
    await using device = await setUp();
    at("ropes/1", status(400, redfishError("Odd", LOGIN.password)))(device);
    const { detectors } = (await rig.inspect(device.bmc, SUMMARY)).healthReadings;
    expect(detectors[0].problem).toMatch(/: \[redacted]$/);
  });
});
