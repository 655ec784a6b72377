import { firmwareState, type UpdateStep } from "@signalbox/model";
import type { SwitchCall } from "@signalbox/proto/internal";
import { moveTo, type Patch, type RackDecision } from "../decision.ts";
import { type CycleFacts, failCycle } from "./cycle.ts";
import { startActivity } from "./interlock.ts";
import { follow, submit } from "./submit.ts";
import { describeFailedJobs, jobsOf, judgeUpdate, statusWrites, type Update } from "./updates.ts";

const name = "firmware";
const FIRMWARE: Update = {
  activity: "FirmwareUpgrade",
  title: "firmware upgrade",
  column: "firmwareUpgradeStatus",
  switchWait: "WaitingForRackFirmwareUpgrade",
};

/** R19 to R21. */
function start(facts: CycleFacts, switchIds: string[]): RackDecision {
  const { firmware, tokenPath = "" } = facts.plan;
  if (!firmware) return failCycle(facts, "the firmware upgrade has no manifest");
  const { manifest, components, force } = firmware;
  const recorded = (calls: SwitchCall[]): Patch => {
    const firmwareJobs = jobsOf(calls, name);
    return { cycle: { ...facts.cycle, firmwareJobs }, writes: statusWrites(facts, FIRMWARE, firmwareJobs) };
  };
  return submit(
    facts,
    { name, switchIds },
    { $case: "firmware", value: { manifestDigest: manifest.digest, components, force, tokenPath } },
    {
      accepted: ({ switches }) => moveTo(firmwareState("WaitForComplete"), recorded(switches)),
      unknown: ({ switches, message }) =>
        failCycle(facts, describeFailedJobs(facts, FIRMWARE, jobsOf(switches, name)) ?? message, recorded(switches)),
    },
  );
}

/** R17 to R25. */
export function upgradeFirmware(step: UpdateStep, facts: CycleFacts): RackDecision {
  if (step === "Start") return startActivity(facts, "FirmwareUpgrade", (ids) => start(facts, ids));
  return follow(facts, { name, switchIds: Object.keys(facts.cycle.firmwareJobs) }, (calls) => {
    const firmwareJobs = jobsOf(calls, name);
    return judgeUpdate(facts, FIRMWARE, firmwareJobs, { cycle: { ...facts.cycle, firmwareJobs } });
  });
}
