import { expect, test } from "vitest";
import { needsRackToken } from "./rack-record.ts";
import { fabricState, firmwareState, nvosState } from "./rack-state.ts";
import { rackTokenPath } from "./vault-paths.ts";

test.each([
  [false, firmwareState, nvosState],
  [true, nvosState, firmwareState],
])("X48 with nvosFirst %s, a rack's token is kept until its second update is submitted", (nvosFirst, first, second) => {
  const maintenanceRequested = { plan: { nvosFirst, firmware: {}, nvos: {}, tokenPath: rackTokenPath("r") } };
  const walk = [first, second].flatMap((state) => [state("Start"), state("WaitForComplete")]);
  const needs = [...walk, fabricState("Start")].map((state) =>
    needsRackToken({ id: "r", state, maintenanceRequested }),
  );
  expect(needs).toEqual([true, true, true, false, false]);
});
