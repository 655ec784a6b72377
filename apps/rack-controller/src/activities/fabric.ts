// ConfigureNmxCluster: certificates on every switch, the fabric itself, then the primary's telemetry certificate.

import type { CallResults } from "@signalbox/bus";
import type { CallResult } from "@signalbox/model";
import { type FabricStep, fabricState, rackServices } from "@signalbox/model";
import { isAdopted } from "../adoption/read.ts";
import { moveTo, type Patch, proceed, type RackDecision, retry, wait } from "../decision.ts";
import { awaitCertificates, submitCertificates } from "./certificates.ts";
import { COMPLETED, type CycleFacts, failCycle, namesOf } from "./cycle.ts";
import { startActivity, whenHeld } from "./interlock.ts";
import { recordPrimary } from "./primary.ts";
import { follow, keyOf, type RackCall, submit } from "./submit.ts";

/** Each new job starts the deadline afresh, so their number needs a limit of its own. */
const MAX_FABRIC_JOBS = 5;

const everySwitch = ({ cycle }: CycleFacts): string[] => cycle.members ?? [];
const certificateCall = (facts: CycleFacts): RackCall => ({ name: "certificate", switchIds: everySwitch(facts) });
const fabricCall = (facts: CycleFacts): RackCall => ({
  name: "fabric",
  attempt: facts.cycle.fabricAttempt,
  switchIds: everySwitch(facts),
});
const telemetryCall = ({ cycle }: CycleFacts): RackCall => ({
  name: "telemetry-certificate",
  switchIds: [cycle.primary ?? ""],
});

function whenUnsentAndHeld(facts: CycleFacts, call: RackCall, send: () => RackDecision): RackDecision {
  return facts.record.callKey === keyOf(facts, call) ? send() : whenHeld(facts, call.switchIds, send);
}

/** The fabric has one job for all of its switches, so each has the same result. */
function fabricResult(results: CallResults): CallResult {
  return Object.values(results)[0] as CallResult;
}

function nextAttempt({ cycle }: CycleFacts): Patch {
  return { callKey: null, cycle: { ...cycle, fabricAttempt: cycle.fabricAttempt + 1, fabricJobId: undefined } };
}

/** Unless one is named, RMS makes the lowest tray the primary, and an adopted rack may have another (X41). */
function keptPrimary(facts: CycleFacts): string | undefined {
  if (!isAdopted(facts)) return undefined;
  return facts.members.find(({ id, isPrimary }) => isPrimary && everySwitch(facts).includes(id))?.id;
}

/** Submits the fabric job. It changes only what differs, so one whose reply is lost is sent again (R41). */
function submitFabric(facts: CycleFacts): RackDecision {
  const topology = facts.profile?.rack_hardware_topology;
  if (!topology)
    return failCycle(
      facts,
      "incomplete",
      "cannot configure the fabric: the rack has no profile with a rack_hardware_topology",
    );
  const call = fabricCall(facts);
  return whenUnsentAndHeld(facts, call, () =>
    submit(facts, call, { kind: "fabric", topology, primaryId: keptPrimary(facts) }, (results) => {
      const { batchId, outcome, message } = fabricResult(results);
      if (batchId) {
        const waiting = fabricState({ WaitForScaleUpFabricManagerJob: { job_id: batchId } });
        return moveTo(waiting, { cycle: { ...facts.cycle, fabricJobId: batchId } });
      }
      if (outcome === "failed") return failCycle(facts, "callFailed", `the fabric call failed: ${message}`);
      return retry(`the fabric call will be sent again: ${message}`, nextAttempt(facts));
    }),
  );
}

/** Submits the certificate job for the services that only the primary runs (R46). */
function submitTelemetryCertificate(facts: CycleFacts): RackDecision {
  const call = telemetryCall(facts);
  const { primary: services } = rackServices(facts.policy.mtlsServices);
  return whenUnsentAndHeld(facts, call, () =>
    submitCertificates(facts, call, services, (job) => fabricState({ WaitForPrimarySwitchCertificateJob: job })),
  );
}

/**
 * Waits for the fabric job, records the primary, and then submits the primary's certificate if it needs one (R42 to
 * R46).
 */
function awaitFabric(facts: CycleFacts, jobId: string): RackDecision {
  const { cycle, policy } = facts;
  if (cycle.primary) return submitTelemetryCertificate(facts);
  if (cycle.fabricJobId !== jobId) return submitFabric(facts);
  return follow(facts, fabricCall(facts), (results) => {
    const { outcome, message } = fabricResult(results);
    const job = `the fabric job ${jobId} for ${namesOf(facts, everySwitch(facts))}`;
    if (outcome === "failed") return failCycle(facts, "callFailed", `${job} failed: ${message}`);
    if (outcome === "abandoned") return failCycle(facts, "abandoned", `${job} was ${message}`);
    if (outcome === "unknown") {
      const lost = `the outcome of ${job} is unknown: ${message}`;
      return cycle.fabricAttempt < MAX_FABRIC_JOBS
        ? retry(lost, nextAttempt(facts))
        : failCycle(facts, "outcomeUnknown", lost);
    }
    if (outcome !== "completed") return wait(`${job} has not ended${message && ` (${message})`}`);
    const wantsCertificate = rackServices(policy.mtlsServices).primary.length > 0;
    return recordPrimary(facts, everySwitch(facts), wantsCertificate, (patch, isKept) =>
      isKept ? proceed("the primary is recorded", patch) : moveTo(COMPLETED, patch),
    );
  });
}

/** Lets the primary leave ReProvisioning, now that it has its certificate (R47). */
function releasePrimary({ cycle, members }: CycleFacts): RackDecision {
  const primary = members.find(({ id }) => id === cycle.primary);
  if (!primary?.fabricManagerStatus) return moveTo(COMPLETED);
  const { awaiting_certificate: _, ...fabricManagerStatus } = primary.fabricManagerStatus;
  return moveTo(COMPLETED, { writes: { [primary.id]: { fabricManagerStatus } } });
}

/** Takes the next step of ConfigureNmxCluster (R36 to R47). */
export function configureFabric(step: FabricStep, facts: CycleFacts): RackDecision {
  if (step === "Start") {
    const { everySwitch: services } = rackServices(facts.policy.mtlsServices);
    return startActivity(facts, "ConfigureNmxCluster", () =>
      submitCertificates(facts, certificateCall(facts), services, (job) =>
        fabricState({ WaitForSwitchCertificateJob: job }),
      ),
    );
  }
  if ("WaitForSwitchCertificateJob" in step) {
    return awaitCertificates(facts, certificateCall(facts), step.WaitForSwitchCertificateJob.job_id, () =>
      submitFabric(facts),
    );
  }
  if ("WaitForScaleUpFabricManagerJob" in step) return awaitFabric(facts, step.WaitForScaleUpFabricManagerJob.job_id);
  return awaitCertificates(facts, telemetryCall(facts), step.WaitForPrimarySwitchCertificateJob.job_id, () =>
    releasePrimary(facts),
  );
}
