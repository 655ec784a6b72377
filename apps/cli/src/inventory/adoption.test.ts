import { AdoptionOutcome, AdoptionStatus } from "@signalbox/proto/api";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { EXIT_UNFINISHED } from "../kit/errors.ts";
import { awaitAdoptions } from "./adoption.ts";

const { ADOPTED, NOT_ADOPTED, PENDING } = AdoptionOutcome;

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
});
afterEach(() => {
  vi.useRealTimers();
  process.exitCode = undefined;
});

/** Each switch has `code` until the second at which it is adopted. Every answer takes 40 s. */
async function adopt(adoptedAt, { code = "overdue", timeoutMs } = {}) {
  let second = 0;
  const getAdoptions = async ({ bmcMacs }) => {
    vi.advanceTimersByTime(40_000);
    second += 40;
    const statusOf = (key) =>
      AdoptionStatus.create({
        key,
        ...(second >= adoptedAt[key] ? { outcome: ADOPTED } : { outcome: NOT_ADOPTED, code }),
      });
    return { switches: bmcMacs.map(statusOf), racks: [] };
  };
  const keys = { bmcMacs: Object.keys(adoptedAt), rackIds: [] };
  const { switches } = await awaitAdoptions({ inventory: { getAdoptions } }, keys, timeoutMs);
  return { outcomes: switches.map(({ outcome }) => outcome), status: process.exitCode };
}

test("X41 switches that are overdue are awaited for as long as others get through", async () => {
  expect(await adopt({ a: 40, b: 80, c: 120, d: 160 })).toEqual({
    outcomes: Array(4).fill(ADOPTED),
    status: undefined,
  });
});

test("X41 a switch that is overdue is given up when nothing has got through for a minute", async () => {
  expect(await adopt({ a: 40, b: 200 })).toEqual({ outcomes: [ADOPTED, NOT_ADOPTED], status: 1 });
});

test("X41 a switch that something else is in the way of is not awaited", async () => {
  expect(await adopt({ a: 40, b: 120 }, { code: "wrongSerial" })).toEqual({
    outcomes: [ADOPTED, NOT_ADOPTED],
    status: 1,
  });
});

test("X41 a timeout leaves an overdue switch on its way, if the queue still moves", async () => {
  const found = await adopt({ a: 40, b: 200 }, { timeoutMs: 30_000 });
  expect(found).toEqual({ outcomes: [ADOPTED, PENDING], status: EXIT_UNFINISHED });
});
