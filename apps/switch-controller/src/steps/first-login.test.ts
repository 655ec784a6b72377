import { BRING_UP, isLoginUnsettled } from "@signalbox/model";
import { expect, test } from "vitest";
import { answer, aSwitch, BMC_MAC, job, pass, vault } from "../scenario.fixture.ts";

const REFUSED = { getCall: { "sw-1": { outcome: "failed", message: "no", failureCode: "nvosLoginRefused" } } };
const [DONE, FAILED, LOST] = [job("completed"), job("failed", "too soft"), job("unknown", "forgotten")];

/** Plays DisableMtls from its start, with jobs that end in these ways. `did` has each job, and each password kept. */
function play(ends, { attempts = 1, before = [] } = {}) {
  const did = [];
  let last = { next: aSwitch({ record: { state: BRING_UP.DisableMtls }, policy: { attempts } }) };
  const keys = new Set();
  for (const replies of [...before, ...ends.flatMap((end) => [{}, end])]) {
    last = pass(last.next, replies);
    const { submit, keepFirstPassword: kept } = last.requests;
    if (submit) {
      expect(keys, "a key was used twice").not.toContain(submit.key);
      keys.add(submit.key);
      did.push([submit.action.kind, submit.passwordPath].filter(Boolean).join(" "));
    }
    if (kept) did.push(`keep ${kept.passwordPath}`);
  }
  return { ...last, did };
}
const ONWARD = "Configuring/ConfigureCertificate/Start";

test.each([
  ["a login that works gets no extra job", [DONE], ["disable-mtls"], ONWARD],
  ["nor does a job that fails for another reason", [FAILED], ["disable-mtls"], "Error"],
  [
    "a refused login gets the password job, and the password is kept once it is set",
    [REFUSED, DONE, DONE],
    ["disable-mtls", "first-password chosen", "keep chosen", "disable-mtls"],
    ONWARD,
  ],
  [
    "a password job that fails stops nothing, and the password is kept only once it has worked",
    [REFUSED, FAILED, DONE],
    ["disable-mtls", "first-password chosen", "disable-mtls chosen", "keep chosen"],
    ONWARD,
  ],
  [
    "a password job that is lost is sent once more",
    [REFUSED, LOST, LOST, DONE],
    ["disable-mtls", "first-password chosen", "first-password chosen", "disable-mtls chosen", "keep chosen"],
    ONWARD,
  ],
  ["an abandoned one is not", [REFUSED, job("abandoned")], ["disable-mtls", "first-password chosen"], "Error"],
])("X42 %s", (_, jobs, did, ends) => {
  expect(play(jobs)).toMatchObject({ did, ends });
});

test("X42 a password request that gets no answer counts as a lost job, since each may cost a refused login", () => {
  const silence = answer("unknown", "no answer");
  const twice = ["disable-mtls", "first-password chosen", "first-password chosen"];
  const did = [...twice, "disable-mtls chosen", "keep chosen"];
  expect(play([DONE], { before: [{}, REFUSED, silence, silence] })).toMatchObject({ did, ends: ONWARD });
  expect(play([DONE], { before: [{}, REFUSED, {}, LOST, silence] })).toMatchObject({ did, ends: ONWARD });
  expect(play([LOST, DONE], { before: [{}, REFUSED, silence] })).toMatchObject({ did, ends: ONWARD });
});

test("X42 a second refusal is an Error, however many attempts the site allows, and nothing is kept", () => {
  const { did, ends, says, record } = play([REFUSED, FAILED, REFUSED], { attempts: 5 });
  expect([did, ends]).toEqual([["disable-mtls", "first-password chosen", "disable-mtls chosen"], "Error"]);
  expect(says).toContain("the password at chosen could not be set in place of the factory's (too soft)");
  expect(record.bringUpFailure).toMatchObject({ step: "DisableMtls", code: "nvosLoginRefused" });
});

test("X42 a switch without any NVOS login begins with the password job", () => {
  const missing = { ...vault("NO_SOURCE"), ...answer("incomplete", "no NVOS login") };
  expect(play([DONE, DONE], { before: [missing] })).toMatchObject({
    did: ["disable-mtls", "first-password chosen", "keep chosen", "disable-mtls"],
    ends: ONWARD,
  });
  expect(play([], { before: [missing, answer("incomplete", "no address")] }).says).toContain("no address");
});

test("X42 the step waits until the vault has the password, before it is sent and after it has worked", () => {
  const down = new Error("no answer");
  expect(play([{ ...REFUSED, chooseFirstPassword: down }])).toMatchObject({ ends: "retry", did: ["disable-mtls"] });
  const unkept = play([REFUSED, { keepFirstPassword: down }]);
  expect(unkept.ends).toBe("retry");
  expect(pass(unkept.next).requests.keepFirstPassword).toEqual({ bmcMac: BMC_MAC, passwordPath: "chosen" });
});

test("X42 nobody else logs in from the first refusal until a login has worked", () => {
  const walks = [[DONE], [REFUSED], [REFUSED, FAILED, REFUSED], [REFUSED, DONE, DONE]];
  expect(walks.map((jobs) => isLoginUnsettled(play(jobs).record))).toEqual([false, true, true, false]);
});
