import { describe, expect, test } from "vitest";
import { applyChanges, countByStatus, EMPTY_SITE, groupTroubles, matcher, rackWord } from "./site.ts";

const aSwitch = (name: string, more = {}) => ({
  id: `sw100${name}`,
  name,
  rack: "rack-2",
  serial: "",
  macs: [],
  ips: [],
  labels: [],
  state: "Ready",
  status: "Running",
  ...more,
});
const aRack = (id: string, more = {}) => ({ id, name: id, labels: [], state: "Ready", ...more });
const change = (site, rows, { removed = [], racks = [], whole = false } = {}) =>
  applyChanges(site, { whole, switches: { rows, removed }, racks: { rows: racks, removed: [] } });
const layout = ({ tiles }) => [...tiles.values()].map(({ id, switches }) => [id, ...switches.map(({ name }) => name)]);

describe("tiles", () => {
  const site = change(EMPTY_SITE, [aSwitch("c", { rack: "rack-10" }), aSwitch("s10"), aSwitch("s9")]);

  test("racks and their switches are in natural order", () => {
    expect(layout(site)).toEqual([
      ["rack-2", "s9", "s10"],
      ["rack-10", "c"],
    ]);
  });

  test("slots decide the order once all are known", () => {
    const half = change(site, [aSwitch("s10", { slot: 1 })]);
    expect(layout(half)[0]).toEqual(["rack-2", "s9", "s10"]);
    expect(layout(change(half, [aSwitch("s9", { slot: 2 })]))[0]).toEqual(["rack-2", "s10", "s9"]);
  });

  test("a switch that moves or goes leaves its tile, and an empty tile goes too", () => {
    expect(layout(change(site, [aSwitch("c")], { removed: ["sw100s9"] }))).toEqual([["rack-2", "c", "s10"]]);
  });

  test("a change keeps the tiles that it does not touch, so they are not drawn again", () => {
    const next = change(site, [aSwitch("s9", { status: "Failed" })]);
    expect(next.tiles.get("rack-10")).toBe(site.tiles.get("rack-10"));
    expect(Object.fromEntries(countByStatus(next))).toEqual({ Running: 2, Failed: 1 });
    expect(Object.fromEntries(countByStatus(site))).toEqual({ Running: 3 });
  });

  test("a new connection's rows replace all that was known", () => {
    expect(layout(change(site, [aSwitch("s9")], { whole: true }))).toEqual([["rack-2", "s9"]]);
  });

  test("a rack's word is its top-level state, unless it is paused or has not appeared", () => {
    const racks = [aRack("a", { state: "Maintenance/Start" }), aRack("b", { paused: true }), undefined];
    expect(racks.map((rack) => rackWord({ rack }))).toEqual(["Maintenance", "Paused", "Expected"]);
  });
});

test("troubles are grouped by cause, the largest first, with the time of the oldest", () => {
  const of = (key: string, since?: string) => ({ trouble: { key, title: key, since } });
  const switches = [
    aSwitch("a", of("cable")),
    aSwitch("b", of("disk", "2026-02-01")),
    aSwitch("c", { rack: "rack-3", ...of("disk", "2026-01-01") }),
    aSwitch("d", of("disk")),
    aSwitch("e"),
  ];
  const groups = groupTroubles(change(EMPTY_SITE, switches, { racks: [aRack("rack-2", of("disk"))] }));
  expect(groups.map(({ kind, key, since, members }) => [kind, key, since, members.length])).toEqual([
    ["switch", "disk", "2026-01-01", 3],
    ["switch", "cable", undefined, 1],
    ["rack", "disk", undefined, 1],
  ]);
});

describe("the search", () => {
  const more = { serial: "MT2401X", macs: ["02:AB:00:01:00:03"], ips: ["10.1.2.3"], labels: ["row=Ä", "note=(.*)"] };
  const row = aSwitch("leaf-7", { id: "sw100nsq9z", ...more });

  test.each([
    ...["", "  ", "LEAF", "mt2401", "10.1.2", "row=ä", "rack-2", "(.*)", "leaf row=ä", "sw100nsq"],
    ...["02:ab:00:01:00:03", "02-AB-00-01-00-03", "02ab.0001.0003", "02ab00010003", "01:00:03", "01-00-03"],
  ])("finds %j", (query) => expect(matcher(query)(row)).toBe(true));

  test.each(["spine", "leaf row=b", "l.af", "q9z", "02-ab-00-01-00-04", "leaf-7rack"])("does not find %j", (query) =>
    expect(matcher(query)(row)).toBe(false),
  );

  test("finds a rack by its id, name or label", () => {
    const rack = aRack("r-17", { name: "North", labels: ["hall=2"] });
    expect(["-17", "north", "hall=2", "hall=3"].map((query) => matcher(query)(rack))).toEqual([
      true,
      true,
      true,
      false,
    ]);
  });
});
