import { firmwareState, type UpdateStep } from "@signalbox/model";
import { moveTo, type RackDecision } from "../decision.ts";
import { type CycleFacts, codeOfFailures, failCycle } from "./cycle.ts";
import { startActivity } from "./interlock.ts";
import { follow, submit } from "./submit.ts";
import { concludeUpdate, describeFailedJobs, jobsOf, statusWrites, type Update } from "./updates.ts";
import { completedIn, withVersionsBefore, withVersionsChecked } from "./versions.ts";

const name = "firmware";
const FIRMWARE: Update = {
  activity: "FirmwareUpgrade",
  title: "firmware upgrade",
  column: "firmwareUpgradeStatus",
  switchWait: "WaitingForRackFirmwareUpgrade",
};

function start(facts: CycleFacts, switchIds: string[]): RackDecision {
  const { firmware } = facts.plan;
  if (!firmware) return failCycle(facts, "incomplete", "the firmware upgrade has no manifest");
  const { manifest, components, force } = firmware;
  return submit(
    facts,
    { name, switchIds },
    { kind: "firmware", digest: manifest.digest, components, force },
    (results) => {
      const firmwareJobs = jobsOf(results, name);
      const patch = { cycle: { ...facts.cycle, firmwareJobs }, writes: statusWrites(facts, FIRMWARE, firmwareJobs) };
      const failure = describeFailedJobs(facts, FIRMWARE, firmwareJobs);
      const hasJobs = Object.values(results).some(({ jobId }) => jobId);
      if (!failure || hasJobs) return moveTo(firmwareState("WaitForComplete"), patch);
      return failCycle(facts, codeOfFailures(Object.values(firmwareJobs)), failure, patch);
    },
  );
}

/** Installs the manifest's firmware on the switches in scope, in one call (R17 to R25). */
export function upgradeFirmware(step: UpdateStep, facts: CycleFacts): RackDecision {
  if (step === "Start")
    return startActivity(facts, "FirmwareUpgrade", (ids) => withVersionsBefore(facts, ids, () => start(facts, ids)));
  return follow(facts, { name, switchIds: Object.keys(facts.cycle.firmwareJobs) }, (results) => {
    const firmwareJobs = jobsOf(results, name);
    return withVersionsChecked(
      facts,
      { ...facts.cycle, firmwareJobs },
      "firmware",
      completedIn(firmwareJobs),
      (cycle) => concludeUpdate(facts, FIRMWARE, cycle.firmwareJobs, { cycle }),
    );
  });
}
