import { expect, test } from "vitest";
import { planMatches } from "./plan.ts";

const NOW = new Date(1_000_000);
const NTP = { ntp_servers: ["192.0.2.1"] };
const PAUSE = { by: "ada", reason: "audit", at: "2026-01-01T00:00:00Z" };
const FREE = { pause: null, isAnnotated: false, applySet: null };

const selector = (id, label, spec, more = {}) => ({
  ...FREE,
  id,
  kind: "NvosSettings",
  name: "default",
  selector: { labels: [{ key: label, negated: false }] },
  spec,
  generation: 1,
  changedBy: "ada",
  changedAt: new Date(0),
  ...more,
});
const owner = (labels, name = "leaf-1", bmcMac = "AA") => ({
  bmcMac,
  name,
  serialNumber: "S1",
  rackId: null,
  labels: Object.fromEntries(labels.map((key) => [key, ""])),
});

/** The switch after a plan, which a second plan must leave as it is. */
function settle(selectors, one, { resources = [], gaps = [] } = {}) {
  const plan = planMatches([{ owner: one, resources, gaps }], () => selectors, new Map(), NOW);
  const replaced = [...plan.remove, ...plan.edit.map(({ id }) => id)];
  const after = {
    resources: [...resources.filter(({ id }) => !replaced.includes(id)), ...plan.edit, ...plan.create],
    gaps: plan.gaps,
  };
  const again = planMatches([{ owner: one, ...after }], () => selectors, new Map(), new Date(2_000_000));
  expect(again).toEqual({ create: [], edit: [], remove: [], gaps: plan.gaps });
  return after;
}

test("X46 a switch that comes to match gets the resource, and one that stops matching loses it", () => {
  const all = [selector("a", "a", { hostname: "{name}" }, { applySet: "net" })];
  const has = settle(all, owner(["a"]));
  expect(has.resources).toMatchObject([{ declarationId: "a", spec: { hostname: "leaf-1" }, applySet: "net" }]);
  expect(settle(all, owner(["a"], "leaf-2"), has).resources).toMatchObject([
    { id: has.resources[0].id, spec: { hostname: "leaf-2" }, generation: 2 },
  ]);
  expect(settle(all, owner([]), has)).toEqual({ resources: [], gaps: [] });
});

test("X46 whoever has a resource keeps it, a newcomer gets the newest selector's, and the other takes over in the end", () => {
  const all = [selector("a", "a", NTP), selector("b", "b", { ntp_servers: [] }, { changedAt: new Date(5) })];
  const first = settle(all, owner(["a"]));
  const both = settle(all, owner(["a", "b"]), first);
  expect(both.resources).toEqual(first.resources);
  expect(both.gaps).toMatchObject([
    { declarationId: "b", reason: "Conflict", message: expect.stringContaining("labels:a") },
  ]);
  expect(settle(all, owner(["a", "b"]))).toMatchObject({
    resources: [{ declarationId: "b" }],
    gaps: [{ declarationId: "a" }],
  });
  expect(settle(all, owner(["b"]), both)).toMatchObject({
    resources: [{ id: first.resources[0].id, declarationId: "b", generation: 2 }],
    gaps: [],
  });
});

test("X46 a resource that no selector keeps is never touched, nor is a setting that it manages", () => {
  const own = { ...FREE, id: "r", kind: "NvosSettings", name: "mine", spec: NTP, declarationId: null };
  expect(settle([], owner([]), { resources: [own] }).resources).toEqual([own]);
  const all = [selector("a", "a", NTP), selector("b", "a", { dns_servers: [] }, { name: "dns" })];
  expect(settle(all, owner(["a"]), { resources: [own] })).toMatchObject({
    resources: [own, { name: "dns" }],
    gaps: [{ message: "NvosSettings/mine already manages ntp_servers, by a document for this switch" }],
  });
});

test("X46 a gap is a conflict only when the switch lacks something that nobody chose to leave out", () => {
  const wide = selector("a", "a", NTP);
  const own = (name, spec) => ({ ...FREE, id: name, kind: "NvosSettings", name, spec, declarationId: null });
  const reasons = (selectors, ...resources) =>
    settle(selectors, owner(["a", "b"]), { resources }).gaps.map(({ reason }) => reason);
  expect(reasons([wide], own("mine", NTP))).toEqual(["Conflict"]);
  expect(reasons([wide], own("mine", NTP), own("default", { dns_servers: [] }))).toEqual(["Overridden"]);
  expect(reasons([wide, selector("b", "b", NTP)])).toEqual(["Overridden"]);
  expect(reasons([wide, selector("b", "b", { dns_servers: [] })])).toEqual(["Conflict"]);
});

test("a host name that is invalid or taken is left out, and the rest is given", () => {
  const all = [selector("a", "a", { hostname: "{name}", ...NTP }), selector("b", "b", { hostname: "{rack}" })];
  const invalid = settle(all, owner(["a"], "leaf 1"));
  expect(invalid.resources[0].spec).toEqual(NTP);
  expect(invalid.gaps).toMatchObject([{ reason: "InvalidValue", message: expect.stringContaining('"leaf 1" is not') }]);
  expect(settle(all, owner(["b"]))).toMatchObject({ resources: [], gaps: [{ reason: "InvalidValue" }] });

  const twins = ["AA", "BB"].map((mac) => ({ owner: owner(["a"], "leaf", mac), resources: [], gaps: [] }));
  const { create, gaps } = planMatches(twins, () => all, new Map(), NOW);
  expect(create.map(({ spec }) => spec)).toEqual([{ hostname: "leaf", ...NTP }, NTP]);
  expect(gaps).toMatchObject([{ bmcMac: "BB", reason: "DuplicateValue" }]);
});

test("a newcomer gets its selector's pause, and only an operator's outlasts the match", () => {
  for (const isAnnotated of [true, false]) {
    const all = [selector("a", "a", NTP, { pause: PAUSE, isAnnotated })];
    const has = settle(all, owner(["a"]));
    expect(has.resources).toMatchObject([{ pause: PAUSE, isAnnotated }]);
    expect(settle(all, owner([]), has).resources).toEqual(isAnnotated ? [] : has.resources);
  }
});

test("a deleted resource stays away for as long as its switch matches", () => {
  const all = [selector("a", "a", NTP)];
  const deleted = {
    resources: [],
    gaps: [{ bmcMac: "AA", declarationId: "a", reason: "Deleted", message: "", since: NOW }],
  };
  expect(settle(all, owner(["a"]), deleted)).toEqual(deleted);
  expect(settle(all, owner([]), deleted).gaps).toEqual([]);
});
