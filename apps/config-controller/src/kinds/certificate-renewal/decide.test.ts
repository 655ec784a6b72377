import { expect, test } from "vitest";
import { certificateRenewal } from "./decide.ts";

const [HOUR, DAY] = [3_600_000, 86_400_000];
const certificate = (fromDay, toDay) => ({
  fingerprint: `${fromDay}-${toDay}`,
  notBefore: new Date(fromDay * DAY),
  notAfter: new Date(toDay * DAY),
});
const OLD = certificate(0, 90);

function pass(time, facts = {}, served = OLD) {
  const given = {
    spec: {},
    details: null,
    hasRequest: false,
    offset: 0,
    nextCheckMs: 1000 * DAY,
    now: new Date(time),
    ...facts,
  };
  const { patch, recheckMs } = certificateRenewal(given).onReply(served);
  return { ...patch, next: time + recheckMs };
}

test("a certificate is due when a third of its life is left, or as the spec says, but never in its first half", () => {
  expect(pass(DAY)).toMatchObject({ status: "True", reason: "Valid", next: 60 * DAY });
  expect(pass(DAY, { spec: { renew_before: "10d" } }).next).toBe(80 * DAY);
  expect(pass(DAY, { spec: { renew_before: "999d" } }).next).toBe(45 * DAY);
});

test("switches with the same certificate are due at different times, and none earlier than the spec says", () => {
  expect([0, 0.5, 1].map((offset) => pass(DAY, { offset, spec: { renew_before: "20d" } }).next / DAY)).toEqual([
    70, 72.5, 75,
  ]);
});

test("a renewal is requested when it is due, and not before", () => {
  const { details, request, next } = pass(DAY, { offset: 0.5 });
  expect(request).toBeUndefined();
  expect(pass(next, { offset: 0.5, details })).toMatchObject({
    request: "certificate",
    reason: "Renewing",
    details: { renewals: 1 },
  });
});

test("certificates that are already due are spread over an hour, unless they have expired", () => {
  const first = pass(80 * DAY, { offset: 0.5 });
  expect([first.request, first.next]).toEqual([undefined, 80 * DAY + HOUR / 2]);
  expect(pass(first.next, { offset: 0.5, details: first.details }).request).toBe("certificate");
  expect(pass(91 * DAY, { offset: 0.5 })).toMatchObject({ request: "certificate", status: "False", reason: "Expired" });
});

test("nothing is requested while the switch has a request open", () => {
  expect(pass(80 * DAY, { hasRequest: true })).not.toHaveProperty("request");
});

test("two renewals that cure nothing need a person, even if each brings another certificate that is due", () => {
  const first = pass(80 * DAY);
  const second = pass(first.next, { details: first.details }, { ...OLD, fingerprint: "another" });
  expect(second).toMatchObject({ request: "certificate", status: "True", next: 82 * DAY });
  const { details } = second;
  expect(pass(81 * DAY + 1, { details, hasRequest: true })).toMatchObject({ status: "True", reason: "Renewing" });
  expect(pass(81 * DAY + 2, { details })).toMatchObject({
    status: "False",
    reason: "NotRenewed",
    message: expect.stringContaining("2 renewals did not cure that. Put a newer certificate"),
    next: 82 * DAY,
  });
  expect(pass(82 * DAY, { details }, certificate(80, 170))).toMatchObject({
    reason: "Valid",
    details: { renewals: 0 },
  });
});

test("a resource on which release 0.1.0 gave up starts again, within the hour", () => {
  const stopped = { fingerprint: OLD.fingerprint, expires_at: OLD.notAfter.toISOString(), renew_at: null, renewals: 3 };
  const { details, next, status } = pass(80 * DAY, { offset: 0.5, details: stopped });
  expect([status, next]).toEqual(["False", 80 * DAY + HOUR / 2]);
  expect(pass(next, { offset: 0.5, details }).request).toBe("certificate");
  expect(pass(91 * DAY, { offset: 0.5, details: stopped }).request).toBe("certificate");
});

/** One switch, for so many days. `onRms` gives the certificate that a renewal installs on a day. */
function live(days, facts, onRms) {
  const seen = { tries: [], wasExpired: false, needsPersonFrom: undefined };
  let [served, details] = [onRms(0), null];
  for (let time = 0; time < days * DAY; ) {
    const found = pass(time, { ...facts, details }, served);
    details = found.details;
    seen.wasExpired ||= served.notAfter <= time;
    if (found.status === "False") seen.needsPersonFrom ??= time / DAY;
    if (found.request) {
      seen.tries.push(time / DAY);
      served = onRms(time / DAY);
    }
    // The end of a request wakes the resource.
    time = found.request ? time + 60_000 : found.next;
  }
  return seen;
}

function fleet(days, spec, issuerRenewsAfter) {
  function onRms(day) {
    const issued = day - (day % issuerRenewsAfter);
    return certificate(issued, issued + 30);
  }
  return Array.from({ length: 100 }, (_, index) => live(days, { spec, offset: index / 100 }, onRms));
}

test.each([
  [{ renew_before: "30d" }, 15, [15, 19]],
  [{}, 15, [20, 23]],
  [{}, 20, [20, 23]],
  [{ renew_before: "7d" }, 15, [23, 25]],
])(
  "with %j, and a 30-day certificate that is issued anew on day %i, each of 100 switches renews once",
  (spec, day, span) => {
    const switches = fleet(30, spec, day);
    expect(switches.map(({ tries }) => tries.length)).toEqual(Array(100).fill(1));
    const days = switches.map(({ tries }) => tries[0]);
    expect([Math.min(...days), Math.ceil(Math.max(...days))]).toEqual(span);
    expect(fleet(365, spec, day).filter((one) => one.wasExpired || one.needsPersonFrom)).toEqual([]);
  },
);

test.each([20, 29, 29.9])("no certificate expires though the issuer is as late as day %d", (day) => {
  expect(fleet(40, { renew_before: "15d" }, day).filter(({ wasExpired }) => wasExpired)).toEqual([]);
});

test("if no newer certificate comes, tries go on past the expiry: daily, and never more often than hourly", () => {
  const { tries, needsPersonFrom } = live(60, {}, () => certificate(0, 30));
  const hoursApart = tries.slice(1).map((day, index) => Math.round((day - tries[index]) * 24));
  expect([Math.min(...hoursApart), Math.max(...hoursApart)]).toEqual([1, 24]);
  expect(tries.filter((day) => day < 28)).toEqual([20, 21, 22, 23, 24, 25, 26, 27]);
  expect(tries.filter((day) => day > 50)).toHaveLength(10);
  expect(needsPersonFrom).toBeCloseTo(21);
});
