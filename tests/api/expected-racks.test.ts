import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { type Api, aRack, outcomeOf, startApi } from "./api.fixture.ts";

let api: Api;
beforeAll(async () => {
  api = await startApi();
});
beforeEach(() => api.clear());
afterAll(() => api.stop());

const all = async () => (await api.forge.getAllExpectedRacks({})).expectedRacks;

test("a rack with any text as its id is added, read and deleted", async () => {
  const rackId = `hall 1/row.2 "é" *`;
  await api.forge.addExpectedRack(aRack(rackId, "NVL72", "first"));
  expect(await api.forge.getExpectedRack({ rackId })).toEqual(aRack(rackId, "NVL72", "first"));
  expect(await outcomeOf(api.forge.addExpectedRack(aRack(rackId)))).toMatch(/^ALREADY_EXISTS: rack_id/);
  await api.forge.deleteExpectedRack({ rackId });
  expect(await all()).toEqual([]);
});

test("adding needs an id and a profile that the site has", async () => {
  const add = (id: string, profile: string) => outcomeOf(api.forge.addExpectedRack(aRack(id, profile)));
  expect(await add("", "NVL72")).toBe("INVALID_ARGUMENT: rack_id: must not be empty");
  expect(await add("r1", "")).toMatch(/^INVALID_ARGUMENT: rack_profile_id: is required for a new rack/);
  expect(await add("r1", "toString")).toMatch(/^INVALID_ARGUMENT: rack_profile_id: "toString" .* NVL72, NVL36$/);
  expect(await all()).toEqual([]);
});

test("an update replaces profile and metadata, and an empty profile keeps the stored one", async () => {
  await api.forge.addExpectedRack(aRack("r1", "NVL72", "first"));
  await api.forge.updateExpectedRack(aRack("r1", "NVL36"));
  expect(await all()).toEqual([aRack("r1", "NVL36")]);
  await api.forge.updateExpectedRack(aRack("r1", "", "third"));
  expect(await all()).toEqual([aRack("r1", "NVL36", "third")]);
  expect(await outcomeOf(api.forge.updateExpectedRack(aRack("r1", "NVL9")))).toMatch(/^INVALID_ARGUMENT: rack_profile/);
  expect(await outcomeOf(api.forge.updateExpectedRack(aRack("r2")))).toMatch(/^NOT_FOUND/);
});

test.each(["getExpectedRack", "deleteExpectedRack"] as const)("%s refuses an empty or unknown id", async (method) => {
  expect(await outcomeOf(api.forge[method]({ rackId: "" }))).toMatch(/^INVALID_ARGUMENT: rack_id/);
  expect(await outcomeOf(api.forge[method]({ rackId: "r9" }))).toMatch(/^NOT_FOUND: .*"r9"/);
});

test("replacing checks every entry before it swaps the set", async () => {
  const replace = (...expectedRacks: ReturnType<typeof aRack>[]) =>
    outcomeOf(api.forge.replaceAllExpectedRacks({ expectedRacks }));
  await replace(aRack("r1"), aRack("r2"));
  expect(await replace(aRack("r3"), aRack("r4", ""))).toMatch(
    /^INVALID_ARGUMENT: expected_racks\[1\]: rack_profile_id/,
  );
  expect(await replace(aRack("r3"), aRack("r3"))).toBe(
    'INVALID_ARGUMENT: expected_racks[1]: rack_id: "r3" is already declared by expected_racks[0]',
  );
  expect(await all()).toEqual([aRack("r1"), aRack("r2")]);

  await replace(aRack("r2", ""), aRack("r3", "NVL36"));
  expect(await all()).toEqual([aRack("r2"), aRack("r3", "NVL36")]);
  await api.forge.deleteAllExpectedRacks({});
  expect(await all()).toEqual([]);
});
