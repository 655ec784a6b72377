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

test("switches with the same certificate are due at different times, and none later than the spec says", () => {
  expect([0, 0.5, 1].map((offset) => pass(DAY, { offset, spec: { renew_before: "20d" } }).next / DAY)).toEqual([
    70, 65, 60,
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

test("three renewals that cure nothing are the last, even if each brings another certificate that is due", () => {
  let at = { next: 80 * DAY, details: null };
  const passes = [1, 2, 3, 4, 5].map((index) => {
    at = pass(at.next, { details: at.details, nextCheckMs: DAY }, { ...OLD, fingerprint: `${index}` });
    return at.request ?? at.reason;
  });
  expect(passes).toEqual(["certificate", "certificate", "certificate", "RenewalStopped", "RenewalStopped"]);
  expect(pass(at.next, { details: at.details }, certificate(80, 170))).toMatchObject({
    reason: "Valid",
    details: { renewals: 0 },
  });
});
