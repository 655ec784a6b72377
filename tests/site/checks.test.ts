import { FaultKind } from "@signalbox/simulator";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PROFILE } from "../site.fixture.ts";
import { operateSite } from "./operator.fixture.ts";

const { switch: capability } = PROFILE.rack_capabilities;
const OTHER = { ...PROFILE, rack_capabilities: { switch: { ...capability, allowed_models: ["another model"] } } };
const site = await operateSite({ settings: { rack_profiles: { OTHER } } });
const saying = (text) => expect.stringContaining(text);

/** Each with the step that finds it, and the words of the finding. */
const DEFECTS = [
  {
    step: "Validating",
    words: "health is Critical",
    cause: ({ mac }) => site.sim.injectFault({ kind: FaultKind.BMC_HEALTH_CRITICAL, bmcMac: mac }),
    cure: (one) => site.cure(one),
  },
  {
    step: "BomValidating",
    words: "but MISTYPED is expected",
    cause: ({ entry }) => Object.assign(entry, { switch_serial_number: "MISTYPED" }),
    cure(one) {
      one.entry.switch_serial_number = one.spec.serial;
      return one.importAgain();
    },
  },
];

describe.concurrent("warn", () => {
  test.for(DEFECTS)("X11: $step records that $words, and the switch is usable", async ({ step, words, cause }) => {
    expect(await site.show(await site.readySwitch(cause))).toMatchObject({
      findings: [{ step, message: saying(words) }],
      explanation: { summary: saying(words) },
    });
  });

  test("X11: a model that the rack's profile does not allow is recorded", async () => {
    const [one] = (await site.readyRack(1, "OTHER")).switches;
    expect((await site.show(one)).findings).toMatchObject([{ message: saying("allows only another model") }]);
  });
});

describe("enforce", () => {
  beforeAll(() => site.restartService("switch-controller", { signalbox: { validation: { mode: "enforce" } } }));
  afterAll(() => site.restartService("switch-controller"));

  test.concurrent("X11: a sound tray has no finding", async () => {
    expect((await site.show(await site.readySwitch())).findings).toEqual([]);
  });

  test.concurrent.for(DEFECTS)("X11 X05: $step stops at $words, until it is cured and resumed", async (defect) => {
    const one = await site.newSwitch(defect.cause);
    const { explanation } = await site.until(one, "Error");
    expect(explanation).toMatchObject({ summary: saying(defect.words), failure: { step: defect.step } });
    await defect.cure(one);
    await site.succeeds((await site.resume(one)).operation);
    expect(await site.show(one)).toMatchObject({ usable: true, findings: [] });
    expect((await site.device(one)).jobsSubmitted.certificate).toBe(1);
  });
});
