import { BmcFailureKind } from "@signalbox/proto/internal";
import { EndpointExplorationReport } from "@signalbox/proto/site-explorer";
import { describe, expect, test } from "vitest";
import {
  after,
  anExploration,
  BMC,
  delayOf,
  discovered,
  expectedOnly,
  failing,
  ID,
  LINKED,
  METADATA,
  NOW,
  POLICY,
  PRIMARY,
  SECOND,
  seeing,
} from "./findings.fixture.ts";
import { type ProbeResult, reasonNotToProbe, wantsInventory, writeBeforeProbe, writeFor } from "./findings.ts";
import { inventorySlots, nextReading } from "./schedule.ts";

describe("X34 what a probe says of a switch's identity", () => {
  const doubted = () =>
    discovered({ identity: { bmcMac: BMC, bmcIp: "127.0.1.1", bmcDoubt: { code: "wrongDevice" } } });

  test.each([
    ["another serial number", seeing({ serialNumber: "SN2" }), "wrongDevice"],
    ["a device that is no switch", seeing({ isSwitch: false }), "wrongDevice"],
    ["a new certificate", failing(BmcFailureKind.CERTIFICATE_CHANGED), "bmcCertificateChanged"],
    ["a certificate that the CA did not sign", failing(BmcFailureKind.UNTRUSTED), "bmcUntrusted"],
  ])("%s raises a doubt", (_, probe, code) => {
    expect(writeFor(discovered(), probe, POLICY).sighting).toMatchObject({ address: "127.0.1.1", doubt: { code } });
  });

  test.each([
    ["silence", failing(BmcFailureKind.UNREACHABLE)],
    ["a refused login", failing(BmcFailureKind.LOGIN_REFUSED)],
    ["an empty serial number", seeing({ serialNumber: "" })],
  ])("%s neither raises a doubt nor lifts one", (_, probe) => {
    expect([discovered(), doubted()].map((before) => writeFor(before, probe, POLICY).sighting)).toEqual([
      undefined,
      undefined,
    ]);
  });

  test("the right serial number lifts a doubt, and otherwise writes nothing", () => {
    expect(writeFor(doubted(), seeing(), POLICY).sighting).toMatchObject({ doubt: null });
    expect(writeFor(discovered(), seeing(), POLICY).sighting).toBeUndefined();
  });

  test("another tray's power is not taken for this switch's", () => {
    const before = discovered({ exploration: anExploration({ powerState: "on" }) });
    expect(writeFor(before, seeing({ serialNumber: "SN2", powerState: "off" }), POLICY).exploration.powerState).toBe(
      "on",
    );
  });
});

describe("findings", () => {
  test("S01: a tray that answers becomes a switch, whose NVOS port is left for the controller to link", () => {
    const write = writeFor(expectedOnly(), seeing(), POLICY);
    expect(write.create).toEqual({ id: ID, bmcMac: BMC, serialNumber: "SN1", ...METADATA });
    expect(write.ports).toEqual([LINKED[0], { ...LINKED[1], switchId: null }]);
  });

  test.each([
    ["is not a switch", { isSwitch: false }, true],
    ["has no serial number", { serialNumber: "" }, false],
  ])("S01: a tray that %s becomes none", (_, tray, needsOperator) => {
    const write = writeFor(expectedOnly(), seeing(tray), POLICY);
    expect(write.create).toBeUndefined();
    expect(write.exploration).toMatchObject({ reachable: true, failures: 1, needsOperator });
  });

  test("X12: a reading carries its time, and ends a problem", () => {
    const exploration = anExploration({
      failures: 3,
      problem: "x",
      problemCode: "bmcUnreachable",
      problemSince: after(-1),
      reachable: false,
    });
    expect(writeFor(discovered({ exploration }), seeing({ powerState: "off" }), POLICY).exploration).toMatchObject({
      ...{ powerState: "off", observedAt: NOW, reachable: true },
      ...{ failures: 0, problem: null, problemCode: null, problemSince: null, needsOperator: false },
    });
  });

  test("X12: a failure keeps the last reading, and the time when the trouble began", () => {
    const known = { powerState: "on", observedAt: after(-9_000), problemSince: after(-5_000) };
    const before = discovered({ exploration: anExploration(known) });
    const { exploration } = writeFor(before, failing(BmcFailureKind.UNREACHABLE), POLICY);
    expect(exploration).toMatchObject({ ...known, reachable: false, problem: "it failed", needsOperator: false });
  });

  test.each([
    ["UNREACHABLE", "bmcUnreachable", false, false],
    ["UNTRUSTED", "bmcUntrusted", true, true],
    ["CERTIFICATE_CHANGED", "bmcCertificateChanged", true, true],
    ["LOGIN_REFUSED", "bmcLoginRefused", true, true],
    ["NO_LOGIN", "bmcLoginRefused", true, null],
    ["FORBIDDEN", "bmcForbidden", true, true],
    ["BAD_ANSWER", "bmcBadAnswer", true, true],
    ["SERVER_ERROR", "bmcBadAnswer", false, true],
    ["BUSY", "bmcBusy", false, true],
    ["NOT_ASKED", "retrying", false, null],
  ])("the gateway's failure %s is stored as the code %s", (kind, problemCode, needsOperator, reachable) => {
    const { exploration } = writeFor(discovered(), failing(BmcFailureKind[kind]), POLICY);
    expect(exploration).toMatchObject({ problemCode, needsOperator, reachable });
  });

  test("X12: the power of a BMC that answers, but cannot be read, is unknown", () => {
    const before = discovered({
      exploration: anExploration({ powerState: "on", health: "OK", observedAt: after(-9) }),
    });
    const { exploration } = writeFor(before, failing(BmcFailureKind.LOGIN_REFUSED), POLICY);
    expect(exploration).toMatchObject({ powerState: "unknown", health: null, observedAt: after(-9) });
  });

  test.each([
    ["for less than three minutes", 179_000, null, false],
    ["for three minutes", 180_000, null, true],
    ["for three minutes, while it is flashed", 180_000, { action: "firmware", outcome: "running" }, false],
  ])("X37: whether a BMC needs a person when it has been busy %s", (_, ms, call, needsOperator) => {
    const before = discovered({ call, exploration: anExploration({ problemSince: after(-ms) }) });
    expect(writeFor(before, failing(BmcFailureKind.BUSY), POLICY).exploration).toMatchObject({ needsOperator });
  });

  test.each([
    [0, 500, 1_000],
    [4, 8_000, 16_000],
    [2_000, 150_000, 300_000],
  ])("X14: after %i earlier failures the retry comes in %i to %i ms", (failures, least, most) => {
    const before = expectedOnly({ exploration: anExploration({ failures }) });
    const delay = delayOf(writeFor(before, failing(BmcFailureKind.UNREACHABLE), POLICY).exploration.dueAt);
    expect(delay).toBeGreaterThanOrEqual(least);
    expect(delay).toBeLessThanOrEqual(most);
  });

  test("X12: a short probe renews the tray's chassis, and keeps the rest of the inventory", () => {
    const reportOf = (...ids: string[]) => EndpointExplorationReport.create({ chassis: ids.map((id) => ({ id })) });
    const exploration = anExploration({ report: EndpointExplorationReport.toJSON(reportOf("old", "cpld")) });
    const idsAfter = (withInventory: boolean) => {
      const write = writeFor(discovered({ exploration }), seeing({ report: reportOf("new") }, withInventory), POLICY);
      return EndpointExplorationReport.fromJSON(write.exploration.report).chassis.map(({ id }) => id);
    };
    expect(idsAfter(false)).toEqual(["new", "cpld"]);
    expect(idsAfter(true)).toEqual(["new"]);
  });

  test("a switch changes rack only while no work is under way on it", () => {
    const moved = { expected: { rackId: "rack-02" } };
    expect(writeBeforeProbe(discovered(moved))?.describe?.rackId).toBe("rack-02");
    expect(writeBeforeProbe(discovered(moved, "configuring"))).toBeUndefined();
  });

  test("S58: a suppressed BMC is not probed, and has no next attempt", () => {
    const before = discovered({ suppression: "retired" });
    const probe = reasonNotToProbe(before, POLICY) as ProbeResult;
    expect(writeFor(before, probe, POLICY).exploration).toMatchObject({ dueAt: null, needsOperator: false });
  });

  test("a missing address needs an operator only where no DHCP server could bring one", () => {
    const reason = (hasDhcpServer: boolean) =>
      reasonNotToProbe(expectedOnly({ expected: { bmcIp: null }, hasDhcpServer }), POLICY);
    expect(reason(false)).toMatchObject({ needsOperator: true });
    expect(reason(true)).toMatchObject({ needsOperator: false });
  });
});

describe("ports", () => {
  test("a fixed address wins over a lease", () => {
    expect(writeBeforeProbe(discovered({ leases: { [BMC]: "127.9.9.1", [PRIMARY]: "127.9.9.2" } }))).toBeUndefined();
  });

  test.each([
    ["initializing", null],
    ["ready", ID],
  ])("a port that first gets a lease while the switch is %s is linked to %s", (state, switchId) => {
    const before = discovered({ expected: { nvosMacs: [PRIMARY, SECOND] }, leases: { [SECOND]: "127.0.3.1" } }, state);
    expect(writeBeforeProbe(before)?.ports).toEqual([{ mac: SECOND, kind: "nvos", address: "127.0.3.1", switchId }]);
  });

  test("a port with neither a fixed address nor a lease is dropped", () => {
    expect(writeBeforeProbe(discovered({ expected: { nvosIp: null } }))).toMatchObject({ lostPorts: [PRIMARY] });
  });
});

describe("schedule", () => {
  test("X12: a BMC is read once in each interval, however late a reading was", () => {
    const first = nextReading(anExploration(), NOW, POLICY);
    for (const lateMs of [0, 1, 299_999]) {
      const next = nextReading(anExploration(), new Date(first.getTime() + lateMs), POLICY);
      expect(next.getTime() - first.getTime()).toBe(POLICY.intervalMs);
    }
  });

  test("X12: switches that were imported together are read evenly over the interval", () => {
    const delays = Array.from({ length: 5_000 }, (_, index) =>
      delayOf(nextReading(anExploration({ bmcMac: `02:00:00:01:${index}` }), NOW, POLICY)),
    );
    const tenths = [...Map.groupBy(delays, (ms) => Math.ceil(ms / 30_000)).values()].map(({ length }) => length);
    expect(tenths).toHaveLength(10);
    expect(Math.min(...tenths)).toBeGreaterThan(425);
    expect(Math.max(...tenths)).toBeLessThan(575);
  });

  test("X12: after a power operation it is read every few seconds, for a while", () => {
    const usual = nextReading(anExploration(), NOW, POLICY);
    expect(delayOf(usual)).toBeGreaterThan(5_000);
    expect(delayOf(nextReading(anExploration({ watchUntil: after(1) }), NOW, POLICY))).toBe(5_000);
    expect(nextReading(anExploration({ watchUntil: NOW }), NOW, POLICY)).toEqual(usual);
  });

  test("X12: the inventory is read soon after discovery, and then daily", () => {
    const due = (inventoryDueAt: Date | null) => ({ exploration: anExploration({ inventoryDueAt }) });
    expect(wantsInventory(expectedOnly(due(null)))).toBe(false);
    expect(delayOf(nextReading(due(after(2_000)).exploration, NOW, POLICY))).toBe(2_000);
    expect([null, NOW, after(1)].map((at) => wantsInventory(discovered(due(at))))).toEqual([true, true, false]);
  });

  test("X12: the first inventories of a large import are spaced, and a pause ends the queue", () => {
    const nextSlot = inventorySlots();
    expect([NOW, NOW, NOW].map((now) => delayOf(nextSlot(now)))).toEqual([2_000, 2_250, 2_500]);
    expect(delayOf(nextSlot(after(60_000)))).toBe(62_000);
    const [last, next] = Array.from({ length: 500 }, () => delayOf(nextSlot(NOW))).slice(-2);
    expect(next - last).toBe(1_000);
  });
});
