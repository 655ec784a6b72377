// Requests past the API's limits, sent as raw HTTP/2 so that a test decides what arrives and when.
import { once } from "node:events";
import { connect as connectHttp2 } from "node:http2";
import { deflateSync, gzipSync } from "node:zlib";
import { status } from "@grpc/grpc-js";
import {
  DhcpServiceService,
  ImportInventoryRequest,
  ListSwitchesRequest,
  SwitchServiceService,
  WatchSwitchesRequest,
} from "@signalbox/proto/api";
import { ComponentPowerControlRequest, ForgeService } from "@signalbox/proto/forge";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { serveApi } from "../../packages/api/src/server.ts";
import { type Api, aRack, aSwitch, bmcMac, outcomeOf, startApi } from "./api.fixture.ts";

const MIB = 2 ** 20;
const FIND = "/forge.Forge/FindSwitchesByIds";
const LIST = "/signalbox.v1.SwitchService/ListSwitches";
const WATCH = "/signalbox.v1.SwitchService/WatchSwitches";
const IMPORT = "/signalbox.v1.InventoryService/ImportInventory";
const REFLECT = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";

let api: Api;
beforeAll(async () => {
  api = await startApi();
});
afterAll(() => api.stop());

function header(length, compressed = false) {
  const bytes = Buffer.of(Number(compressed), 0, 0, 0, 0);
  bytes.writeUInt32BE(length, 1);
  return bytes;
}
const frame = (message, compressed = false) => Buffer.concat([header(message.length, compressed), message]);
/** So many empty entries of the field with this number. */
const empties = (count, number = 1) => Buffer.alloc(2 * count, Buffer.of((number << 3) | 2, 0));
const tooLarge = (limit) => `RESOURCE_EXHAUSTED: the request is larger than ${limit}, which is this method's limit`;

/** Returns the function that starts a call on one connection. */
function caller(address = api.address) {
  const session = connectHttp2(`http://${address}`);
  onTestFinished(() => session.destroy());
  return (path, bytes, { ends = true, ...headers } = {}) => {
    const stream = session.request({
      ":method": "POST",
      ":path": path,
      "content-type": "application/grpc",
      ...headers,
    });
    stream.on("error", () => {}).resume();
    stream[ends ? "end" : "write"](bytes);
    const outcome = new Promise((resolve) => {
      const read = ({ "grpc-status": code, "grpc-message": message }) =>
        code && resolve(code === "0" ? "OK" : `${status[code]}: ${decodeURI(message)}`);
      stream.on("response", read).on("trailers", read);
    });
    return { stream, outcome };
  };
}
const send = (...args) => caller()(...args).outcome;

describe("size", () => {
  test.each([
    [FIND, 8 * MIB, "8 MiB"],
    ["/forge.Forge/GetExpectedSwitch", 65_536, "64 KiB"],
    ["/forge.Forge/Version", 65_536, "64 KiB"],
    ["/grpc.health.v1.Health/Check", 65_536, "64 KiB"],
    [REFLECT, 65_536, "64 KiB"],
    ["/signalbox.v1.RolloutService/StartRollout", 32 * MIB, "32 MiB"],
    ["/signalbox.v1.ConfigService/ApplyResources", 64 * MIB, "64 MiB"],
    [IMPORT, 64 * MIB, "64 MiB"],
  ])("%s is refused from the length alone, before any of the message is sent", async (path, most, limit) => {
    expect(await send(path, header(most + 1), { ends: false })).toBe(tooLarge(limit));
  });

  test.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
  ])("a request compressed with %s is held to the same limits", async (encoding, compress) => {
    const ask = (path, message) => send(path, frame(compress(message), true), { "grpc-encoding": encoding });
    expect(await ask(FIND, empties(4 * MIB + 1))).toBe(tooLarge("8 MiB"));
    expect(await ask("/grpc.health.v1.Health/Check", empties(40_000))).toBe(tooLarge("64 KiB"));
    expect(await ask(FIND, empties(100_001))).toMatch(/switch_ids: has more than 100000 entries/);
    expect(await ask(LIST, Buffer.of())).toBe("OK");
    const padded = ListSwitchesRequest.create({ filter: { states: [`ready${" ".repeat(100_000)}`] } });
    expect(await ask(LIST, ListSwitchesRequest.encode(padded).finish())).toBe("OK");
  });

  test("a list is counted wherever it lies, and so are all values together", async () => {
    const nested = ImportInventoryRequest.create({
      switches: [{}, { switch: { metadata: { labels: Array(100_001).fill({}) } } }],
    });
    expect(await outcomeOf(api.inventory.importInventory(nested))).toBe(
      "INVALID_ARGUMENT: switches[1].switch.metadata.labels: has more than 100000 entries, which is the limit",
    );
    const tooMany = "RESOURCE_EXHAUSTED: the request has more than 500000 values, which is this method's limit";
    expect(await send(LIST, frame(empties(500_001)))).toBe(tooMany);
    expect(await send(LIST, frame(empties(500_001, 15)))).toBe(tooMany);
    const packed = Buffer.concat([Buffer.of(0x12, 0x80, 0x80, 0x20), Buffer.alloc(2 ** 19)]);
    expect(await send("/signalbox.v1.DhcpService/ConfirmSuppressions", frame(packed))).toBe(tooMany);
  });

  test.each([
    ["a field that is longer than its message", frame(Buffer.of(0x0a, 2, 0x0a, 2, 0x61, 0x61))],
    ["groups within groups", frame(Buffer.alloc(900, 0x7b))],
    ["a message that is cut short", frame(empties(4)).subarray(0, 9)],
    ["half a header", Buffer.of(0, 0)],
  ])("%s is refused", async (_, bytes) => {
    expect(await send(FIND, bytes)).toBe("INTERNAL: the request cannot be decoded");
  });

  test("a resource's JSON is counted before it is parsed", async () => {
    const documents = ["[".repeat(33), `[${"0,".repeat(1000)}`].map((json) => ({ origin: "", json }));
    expect((await api.config.applyResources({ documents, dryRun: true })).problems).toMatchObject([
      { message: "is nested more than 32 levels deep" },
      { message: "has more than 1000 keys and values" },
    ]);
  });

  test("a call has one message, and one of reflection at most a thousand", async () => {
    const frames = (count) => Buffer.alloc(5 * count);
    expect(await send(LIST, frames(0))).toMatch(/^UNIMPLEMENTED/);
    expect(await send(LIST, frames(2))).toMatch(/^UNIMPLEMENTED/);
    expect(await send(REFLECT, frames(1001))).toBe("RESOURCE_EXHAUSTED: a call may have at most 1000 messages");
  });
});

describe("many at once", () => {
  const as = (name, more = {}) => ({ "x-signalbox-requester": name, ...more });
  const names = (count) => Array(count).fill("x");
  const largeList = frame(
    ListSwitchesRequest.encode(ListSwitchesRequest.create({ filter: { switches: names(2000) } })).finish(),
  );

  const POWER = "/forge.Forge/ComponentPowerControl";
  function largePowerCall(more = {}) {
    const request = ComponentPowerControlRequest.fromJSON({
      switch_bmc_macs: { mac_addresses: names(50_000) },
      ...more,
    });
    return frame(ComponentPowerControlRequest.encode(request).finish());
  }

  /** Each listing and each direct power call stays in its handler until the test lets it go. */
  async function serveSlowly() {
    const atWork = [];
    async function* stayOpen(_request, _call, ended) {
      yield Buffer.of();
      if (!ended.aborted) await once(ended, "abort");
    }
    const server = await serveApi(api.context, (add) => {
      add(ForgeService, {
        async componentPowerControl({ bypassStateController }) {
          if (bypassStateController) await new Promise((finish) => atWork.push({ name: "power", finish }));
          return { results: [] };
        },
      });
      add(DhcpServiceService, { followSuppressions: stayOpen });
      add(SwitchServiceService, {
        watchSwitches: stayOpen,
        async listSwitches({ filter }, call) {
          const [name] = call.metadata.get("x-signalbox-requester");
          if (filter) await new Promise((finish) => atWork.push({ name, finish }));
          return { switches: [], nextPageToken: "" };
        },
      });
    });
    onTestFinished(server.stop);
    const start = caller(server.address);
    /** Its answer shows that the server has seen the calls that were started before it. */
    const small = () => start(LIST, frame(Buffer.of())).outcome;
    return { start, small, atWork, entered: () => atWork.map(({ name }) => name) };
  }

  test("large requests take turns fairly, and hold up neither small ones nor a large power-off", async () => {
    const { start, small, atWork, entered } = await serveSlowly();
    const calls = ["ann", "ann", "bob", "bob", "cy"].map((name) => start(LIST, largeList, as(name)));
    await expect.poll(entered).toEqual(["ann", "bob"]);
    expect(await start(POWER, largePowerCall(), as("ann")).outcome).toBe("OK");

    // Hanging up does not end the work, so it must not end the turn.
    calls[0].stream.close(8);
    expect([await small(), await small(), entered()]).toEqual(["OK", "OK", ["ann", "bob"]]);
    for (const [index, next] of ["cy", "ann", "bob"].entries()) {
      atWork[index].finish();
      await expect.poll(() => entered().slice(index + 2)).toEqual([next]);
    }
    for (const { finish } of atWork) finish();
    expect(await Promise.all(calls.slice(1).map(({ outcome }) => outcome))).toEqual(Array(4).fill("OK"));
  });

  test("a large power-off does not wait for an earlier one whose switches are slow to answer", async () => {
    const { start, atWork, entered } = await serveSlowly();
    onTestFinished(() => atWork.map(({ finish }) => finish()));
    const direct = largePowerCall({ bypass_state_controller: true });
    for (const name of ["ann", "ann", "bob", "cy"]) start(POWER, direct, as(name));
    await expect.poll(entered, { timeout: 5000 }).toHaveLength(4);
  });

  test("only so many wait, and a sender that gives up half way frees its turn", async () => {
    const { start, small, atWork, entered } = await serveSlowly();
    const stalled = Array.from({ length: 257 }, () => start(LIST, header(MIB), as("ann", { ends: false })));
    expect(await start(LIST, largeList, as("ann")).outcome).toBe(
      "RESOURCE_EXHAUSTED: too many large requests are waiting; the limit for one caller is 256",
    );
    for (const { stream } of stalled) stream.destroy();
    await small();
    const { outcome } = start(LIST, largeList, as("ann"));
    await expect.poll(entered).toEqual(["ann"]);
    atWork[0].finish();
    expect(await outcome).toBe("OK");
  });

  test("a caller's streams are limited, by their size too, and leave room for others", async () => {
    const { start } = await serveSlowly();
    const request = (count) =>
      frame(WatchSwitchesRequest.encode(WatchSwitchesRequest.create({ filter: { switches: names(count) } })).finish());
    const [hundredPlaces, onePlace] = [request(99_900), request(0)];
    const streams = [];
    async function open(name, bytes, path = WATCH) {
      const { stream, outcome } = start(path, bytes, as(name));
      streams.push(stream);
      return Promise.race([outcome, once(stream, "data").then(() => "open")]);
    }
    async function fill(name) {
      for (const bytes of [...Array(10).fill(hundredPlaces), ...Array(24).fill(onePlace)])
        expect(await open(name, bytes)).toBe("open");
    }
    const limitFor = (whose) => `RESOURCE_EXHAUSTED: too many streams are open; the limit for ${whose}`;

    await fill("ann");
    expect(await open("ann", onePlace)).toBe(limitFor("one caller is 1024"));
    await fill("bob");
    expect(await open("cy", onePlace)).toBe(limitFor("one proxy or address is 2048"));
    expect(await open("ann", frame(Buffer.of()), "/signalbox.v1.DhcpService/FollowSuppressions")).toBe("open");
    streams[0].close(8);
    await expect.poll(() => open("ann", onePlace)).toBe("open");
  });
});

describe("control characters", () => {
  const ESCAPE = "a\x1b[2J";
  const refusal = (field, code = "001B") =>
    new RegExp(`^INVALID_ARGUMENT: .*${field}: holds .* control character \\(U\\+${code}\\)`);
  const metadata = (given) => ({ metadata: { name: "", description: "", labels: [], ...given } });

  test.each([
    ["rack_id", { rackId: { id: ESCAPE } }],
    ["bmc_username", { bmcUsername: ESCAPE }],
    ["nvos_username", { nvosUsername: ESCAPE }],
    ["switch_serial_number", { switchSerialNumber: ESCAPE }],
    ["metadata.name", metadata({ name: ESCAPE })],
    ["metadata.description", metadata({ description: ESCAPE })],
    ["metadata.labels", metadata({ labels: [{ key: ESCAPE }] })],
    ["metadata.labels", metadata({ labels: [{ key: "row", value: ESCAPE }] })],
  ])("are refused in %s, on every route", async (field, given) => {
    await api.import([aSwitch(1)]);
    for (const call of [
      () => api.import([aSwitch(2, given)], [], true),
      () => api.forge.addExpectedSwitch(aSwitch(2, given)),
      () => api.forge.updateExpectedSwitch(aSwitch(1, given)),
      () => api.forge.replaceAllExpectedSwitches({ expectedSwitches: [aSwitch(1, given)] }),
    ])
      expect(await outcomeOf(call())).toMatch(refusal(field));
  });

  test("are refused in a rack's id and in a reason, but a description may have lines", async () => {
    expect(await outcomeOf(api.forge.addExpectedRack(aRack("a\nb")))).toMatch(refusal("rack_id", "000A"));
    expect(await outcomeOf(api.racks.pauseRack({ rackId: "r", reason: "a\x9bb" }))).toMatch(refusal("reason", "009B"));
    expect(await outcomeOf(api.import([aSwitch(1, metadata({ description: "a\r\n\tb" }))]))).toBe("OK");
  });

  test("are refused in the user name of a credential, but not in its password", async () => {
    const create = (username, password) =>
      api.forge.createCredential({ credentialType: "RootBmcByMacAddress", macAddress: bmcMac(8), username, password });
    expect(await outcomeOf(create("root\n", "x"))).toMatch(refusal("username", "000A"));
    expect(await outcomeOf(create("root", ESCAPE))).toBe("OK");
  });

  test("do not include the lines and tabs of a reason", async () => {
    const reason = "ticket 7:\r\n\tfan is loud";
    await api.import([aSwitch(7)]);
    const id = await api.discover(7);
    await api.switches.pauseSwitch({ switch: id, reason });
    expect((await api.switches.getSwitch({ switch: id })).switch.pause).toMatchObject({ reason });
    const spec = { hostname: "a" };
    const json = JSON.stringify({ kind: "NvosSettings", switch: id, annotations: { paused: reason }, spec });
    expect((await api.config.applyResources({ documents: [{ origin: "", json }], dryRun: true })).problems).toEqual([]);
  });

  test("are refused in the reason that an annotation gives", async () => {
    const json = JSON.stringify({ kind: "NvosSettings", switch: "a", annotations: { paused: ESCAPE } });
    expect((await api.config.applyResources({ documents: [{ origin: "", json }], dryRun: true })).problems).toEqual([
      { document: 0, path: ["annotations", "paused"], message: "holds a control character" },
    ]);
  });

  test("in a lease's host name become spaces, since a device chose it", async () => {
    await api.dhcp.reportLeases({ server: "a", leases: [{ mac: bmcMac(9), address: "127.1.0.9", hostname: ESCAPE }] });
    const { leases } = await api.dhcp.listLeases({ switch: bmcMac(9), pageSize: 0, pageToken: "" });
    expect(leases).toMatchObject([{ hostname: "a [2J" }]);
  });

  test("that an earlier version stored leave the record readable, changeable and removable", async () => {
    await api.clear();
    await api.import([aSwitch(1)], [aRack("rack-01")]);
    await api.rows("update site.expected_switches set name = $1, rack_id = $1", ESCAPE);
    await api.rows("update site.expected_racks set rack_id = $1", ESCAPE);
    const [{ path }] = await api.rows("select bmc_login_path as path from site.expected_switches");
    await api.vault.write(path, { username: ESCAPE, password: "old" });
    const id = await api.discover(1);
    expect((await api.switches.getSwitch({ switch: ESCAPE })).switch).toMatchObject({ id, rackId: ESCAPE });

    const stored = await api.forge.getExpectedSwitch({ bmcMacAddress: bmcMac(1) });
    const { switches } = await api.import([{ ...stored, bmcPassword: "new" }], [aRack(ESCAPE, "NVL36")]);
    expect(switches).toMatchObject([{ fields: ["bmc_password"] }]);
    await api.switches.deleteSwitch({ switch: ESCAPE, force: true, deleteExpected: true });
    await api.forge.deleteExpectedRack({ rackId: ESCAPE });
    expect(
      await api.rows("select name from site.expected_switches union select name from site.expected_racks"),
    ).toEqual([]);
  });
});
