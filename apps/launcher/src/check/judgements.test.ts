import { judgeValidity } from "@signalbox/certificates";
import { SwitchFault } from "@signalbox/nvue";
import { BmcFailureKind } from "@signalbox/proto/internal";
import { describe, expect, test } from "vitest";
import { judgeBmc, lookAtBmc } from "./bmc.ts";
import { judgeService } from "./in-service.ts";
import { judgeNats } from "./nats.ts";
import { judgeNvos } from "./nvos.ts";
import { judgePostgres } from "./postgres.ts";
import { sendsOf } from "./sends.ts";
import { loginToUse } from "./targets.ts";

const codesOf = (found) => (found.findings ?? found).map(({ code }) => code);

test.each([
  [{ heldBack: ["bmc"] }, "leftAlone"],
  [{ bmcState: { isChanging: true } }, "leftAlone"],
  [{ heldBack: ["nvos"] }, "bmcUnreachable"],
])("W23 a BMC with %j: %s", async (facts, code) => {
  const target = {
    bmc: { address: "127.0.0.2", login: { username: "root", password: "old" } },
    heldBack: [],
    ...facts,
  };
  const silent = { $case: "failure", value: { kind: BmcFailureKind.UNREACHABLE, message: "no answer" } };
  expect(codesOf(await lookAtBmc(target, { approach: async () => silent }, {}))).toEqual([code]);
});

test.each([
  [{}, {}, []],
  [{ version: 14 }, {}, ["serverTooOld"]],
  [{ isReadOnly: true }, {}, ["databaseReadOnly"]],
  [{ syncsToDisk: false }, {}, ["serverAtRisk"]],
  [{ waitsForCommit: false }, {}, ["serverAtRisk"]],
  [{ hasStandby: true }, {}, ["serverAtRisk"]],
  [{}, { hosts: 2 }, ["serverAtRisk"]],
  [{ hasSynchronousStandby: true }, { hosts: 2 }, []],
  [{ connections: 60 }, {}, ["serverAtRisk"]],
  [{ connections: 60 }, { hasPooler: true }, []],
  [{ mayUseTemporaryTables: false }, {}, ["serverAtRisk"]],
  [{ mayMigrate: false }, { schema: "older" }, ["schemaOutdated"]],
  [{ mayMigrate: false }, { schema: "current" }, []],
  [{}, { schema: "newer" }, ["schemaNewer"]],
])("PostgreSQL with %j and %j: %j", (facts, setUp, codes) => {
  const good = {
    version: 15,
    syncsToDisk: true,
    waitsForCommit: true,
    connections: 61,
    mayMigrate: true,
    mayUseTemporaryTables: true,
  };
  expect(codesOf(judgePostgres({ ...good, ...facts }, { schema: "none", hosts: 1, ...setUp }))).toEqual(codes);
});

test.each([
  [{}, 1, []],
  [{ version: "3.0.0" }, 1, []],
  [{ version: "2.9.10" }, 1, ["serverAtRisk"]],
  [{ version: "2.8.4" }, 1, ["serverTooOld"]],
  [{ jetstream: undefined }, 1, ["jetStreamDown"]],
  [{ max_payload: 65_536 }, 1, ["serverUnfit"]],
  [{}, 3, ["serverUnfit"]],
  [{ cluster: "c" }, 1, ["serverAtRisk"]],
  [{ cluster: "c" }, 3, []],
])("NATS with %j and %d replicas: %j", (facts, replicas, codes) => {
  const good = { version: "2.10.27", jetstream: true, max_payload: 2 ** 20 };
  expect(codesOf(judgeNats({ ...good, ...facts }, replicas))).toEqual(codes);
});

test.each([
  [-700, 31, []],
  [-700, 29, ["certificateExpiring"]],
  [-15, 15, []],
  [-25, 5, ["certificateExpiring"]],
  [-30, -1, ["certificateExpired"]],
  [1, 30, ["certificateExpired"]],
])("a certificate from day %d to day %d: %j", (from, to, codes) => {
  const day = (number) => new Date(number * 86_400_000);
  expect(codesOf(judgeValidity("it", { from: day(from), to: day(to) }, 0))).toEqual(codes);
});

test("the vault's login wins over the file's, unless it is a copy of the last import's", () => {
  const [file, managed, other] = ["file", "managed", "other"].map((password) => ({ username: "root", password }));
  expect(loginToUse(file)).toEqual({ login: file, isFromVault: false });
  expect(loginToUse(file, managed)).toEqual({ login: managed, isFromVault: true });
  expect(loginToUse(file, managed, other)).toEqual({ login: managed, isFromVault: true });
  expect(loginToUse(file, managed, managed)).toEqual({ login: file, isFromVault: false });
  expect(loginToUse(undefined, managed, managed)).toEqual({ login: managed, isFromVault: true });
});

const TARGET = { bmcMac: "02:00:00:01:00:01", serialNumber: "sn1", bmc: {}, nvos: {}, record: null };
const CONTEXT = { ownerOf: (serial) => (serial === "SN2" ? "switch-2" : undefined), canSetNvosPassword: true };

describe("a BMC", () => {
  const tray = (changes) => ({
    $case: "tray",
    value: { isSwitch: true, serialNumber: "SN1", model: "N5110_LD", powerState: "on", health: "OK", ...changes },
  });
  const failure = (kind) => ({ $case: "failure", value: { kind: BmcFailureKind[kind], message: "words" } });
  const allows = { profile: { rack_capabilities: { switch: { allowed_models: ["N5200_LD"] } } } };

  test.each([
    ["as declared", tray(), {}, {}, []],
    ["of another tray", tray({ serialNumber: "SN2" }), {}, {}, ["wrongSerial"]],
    ["of no switch", tray({ isSwitch: false }), {}, {}, ["wrongDevice"]],
    ["without a serial number", tray({ serialNumber: "" }), {}, {}, ["bmcBadAnswer"]],
    ["of a model that the profile forbids", tray(), allows, {}, ["wrongHardware"]],
    ["of a tray that is off", tray({ powerState: "off" }), {}, {}, ["trayUnwell"]],
    ["that refuses", failure("LOGIN_REFUSED"), {}, {}, ["bmcLoginRefused"]],
    ["that we could not ask", failure("NOT_ASKED"), {}, {}, ["bmcBusy"]],
    ["from the factory", failure("PASSWORD_CHANGE_REQUIRED"), {}, {}, ["bmcFactoryPassword"]],
    [
      "with a password to give it",
      failure("PASSWORD_CHANGE_REQUIRED"),
      {},
      { hasSiteBmcPassword: true },
      ["serialNotRead"],
    ],
    [
      "that must keep the factory's",
      failure("PASSWORD_CHANGE_REQUIRED"),
      { retainsPassword: true },
      {},
      ["bmcPasswordRetained"],
    ],
  ])("%s", (_case, result, target, context, codes) => {
    expect(codesOf(judgeBmc({ ...TARGET, ...target }, result, { ...CONTEXT, ...context }))).toEqual(codes);
  });
});

describe("NVOS", () => {
  const [factory, issued] = [{ isSelfSigned: true }, { isSelfSigned: false }];
  const read = (serialNumber) => ({ outcome: "accepted", serialNumber });
  const refused = { outcome: "refused" };
  const expired = { outcome: "accepted", fault: new SwitchFault("LoginRefused", "words", 403) };
  const untrusted = new SwitchFault("Untrusted", "words");

  test.each([
    ["as declared", factory, read("SN1"), {}, []],
    ["with a serial number of its own", factory, read("OTHER"), {}, []],
    ["of another row", factory, read("SN2"), {}, ["wrongDevice"]],
    ["without a login", issued, undefined, {}, ["nvosNoLogin"]],
    ["without one, that may be new", factory, undefined, {}, ["nvosMayBeNew"]],
    ["with the factory's certificate", factory, untrusted, {}, ["nvosLoginNotTried"]],
    ["with the factory's password", factory, expired, {}, ["nvosFactoryPassword"]],
    ["with that and NSM", factory, expired, { canSetNvosPassword: false }, ["nvosPasswordExpired"]],
    ["that refuses, and may be new", factory, refused, {}, ["nvosMayBeNew"]],
    ["that refuses, and is not new", issued, refused, {}, ["nvosLoginRefused"]],
    ["with another CA's certificate", issued, untrusted, {}, ["nvosUntrusted"]],
  ])("%s", (_case, greeting, answer, context, codes) => {
    expect(codesOf(judgeNvos(TARGET, greeting, answer, { ...CONTEXT, ...context }))).toEqual(codes);
  });
});

describe("an import sends", () => {
  const BRING_UP = ["disable-mtls", "certificate"];
  const FABRIC = ["rack-certificate", "fabric"];
  test.each([
    ["to a tray with working logins", {}, [...BRING_UP, ...FABRIC]],
    [
      "to a new tray",
      { bmcNeedsPassword: "yes", nvosNeedsPassword: "yes" },
      ["first-bmc-password", "first-password", ...BRING_UP, ...FABRIC],
    ],
    ["where a login was not tried", { nvosNeedsPassword: undefined }, ["first-password?", ...BRING_UP, ...FABRIC]],
    [
      "with a manifest",
      { ingestion: { hasManifest: true } },
      [...BRING_UP, "firmware", "image", "password", ...FABRIC],
    ],
    ["to a tray in no rack", { isInRack: false, ingestion: undefined, nvosNeedsPassword: "yes" }, []],
    ["through NSM", { backend: "nsm", bmcNeedsPassword: "yes", nvosNeedsPassword: "yes" }, ["first-bmc-password"]],
    ["to a switch of the site whose rack is now whole", { skipsBringUp: true }, FABRIC],
    ["X41 to an adopted tray", { skipsBringUp: true, ingestion: undefined, bmcNeedsPassword: "yes" }, []],
  ])("%s", (_case, changes, calls) => {
    const facts = {
      backend: "rms",
      mtlsServices: [],
      isInRack: true,
      bmcNeedsPassword: "no",
      nvosNeedsPassword: "no",
      ingestion: { hasManifest: false },
    };
    expect(sendsOf({ ...facts, ...changes }).map(({ call, isCertain }) => call + (isCertain ? "" : "?"))).toEqual(
      calls,
    );
  });
});

test("X41 a rack in service is warned of unless nothing would disturb it, and an idle one if it is to be adopted", () => {
  const tray = (name, rackId, signsOfService, call) => ({
    name,
    rackId,
    signsOfService,
    sends: call ? [{ call }] : [],
    isToBeAdopted: !call,
  });
  const findings = judgeService([
    tray("primary", "a", ["clusterEnabled"], "fabric"),
    tray("its neighbour", "a", [], "disable-mtls"),
    tray("new", "b", [], "disable-mtls"),
    tray("under NSM", "c", ["clusterEnabled"], "first-bmc-password"),
    tray("adopted", "d", ["issuedCertificate"]),
    tray("its plain neighbour", "d", []),
    tray("idle", "e", []),
    tray("silent", "e", undefined),
  ]);
  expect(findings.map(({ subject, code }) => `${subject}: ${code}`)).toEqual([
    "primary: inService",
    "its neighbour: inService",
    "idle: notInService",
  ]);
});
