// Reads which switch RMS has made the primary, and what each switch's fabric manager says.
import { type FabricManagerStatus, isFabricRunning } from "@signalbox/model";
import { type FabricMember, FabricProblemKind, type FabricService } from "@signalbox/proto/internal";
import { ask, type Patch, type RackDecision, wait } from "../decision.ts";
import { type CycleFacts, failCycle, namesOf, titleOf } from "./cycle.ts";

const READ_AGAIN_MS = 5_000;

function whyNoPrimary(facts: CycleFacts, enabled: (FabricMember & { id: string })[]): string | undefined {
  const [one] = enabled;
  if (!one) return "no switch has its cluster enabled";
  const ids = enabled.map(({ id }) => id);
  if (ids.length > 1) return `the cluster is enabled on more than one switch: ${namesOf(facts, ids)}`;
  return one.errorMessage ? `${titleOf(facts, one.id)} reports ${one.errorMessage}` : undefined;
}

export function fabricStatusOf(service: FabricService): FabricManagerStatus {
  return {
    fabric_manager_state: service.state as FabricManagerStatus["fabric_manager_state"],
    addition_info: service.additionInfo ?? null,
    reason: service.reason ?? null,
    error_message: service.errorMessage ?? null,
  };
}

function findingOf(title: string, status: FabricManagerStatus, isPrimary: boolean): string[] {
  if (status.error_message) return [`the fabric status of ${title} is an error: ${status.error_message}`];
  if (!isPrimary || isFabricRunning(status)) return [];
  return [
    `the fabric manager of the primary ${title} is not running: ${status.reason || status.addition_info || status.fabric_manager_state}`,
  ];
}

/**
 * Records the primary and each switch's fabric status. `onward` is told whether the primary is kept in ReProvisioning
 * for its telemetry certificate (R43 to R45).
 */
export function recordPrimary(
  facts: CycleFacts,
  switchIds: string[],
  wantsCertificate: boolean,
  onward: (patch: Patch, isKept: boolean) => RackDecision,
): RackDecision {
  const later = (why: string): RackDecision =>
    wait(`waiting for the fabric's status: ${why}`, undefined, READ_AGAIN_MS);
  const impossible = (why: string): RackDecision =>
    failCycle(facts, "callFailed", `cannot read the fabric's status: ${why}`);

  const record = (primary: string, services: FabricService[]): RackDecision => {
    const statuses = switchIds.map((id, index) => ({
      id,
      status: { ...fabricStatusOf(services[index] as FabricService), cycle_id: facts.cycle.id },
    }));
    // A primary that reports an error is on its way to Error, and is sent nothing more.
    const isKept = wantsCertificate && statuses.some(({ id, status }) => id === primary && !status.error_message);
    const writes = statuses.map(({ id, status }) => [
      id,
      { fabricManagerStatus: isKept && id === primary ? { ...status, awaiting_certificate: true } : status },
    ]);
    const findings = statuses.flatMap(({ id, status }) => findingOf(titleOf(facts, id), status, id === primary));
    const cycle = { ...facts.cycle, primary, findings };
    // The cycle's own findings take the place of an adoption's.
    const adoption = facts.record.adoption && {
      ...facts.record.adoption,
      fabric: "verified" as const,
      findings: [],
      dueAt: null,
    };
    return onward({ cycle, adoption, primary, fabricMembers: switchIds, writes: Object.fromEntries(writes) }, isKept);
  };

  return ask("readFabric", { switchIds }, ({ problem, members }) => {
    if (problem) return (problem.kind === FabricProblemKind.IMPOSSIBLE ? impossible : later)(problem.message);
    const enabled = members
      .map((member, index) => ({ ...member, id: switchIds[index] ?? "" }))
      .filter((one) => one.enabled);
    const unclear = whyNoPrimary(facts, enabled);
    if (unclear) return later(unclear);
    return ask("readFabricServices", { switchIds }, (reply) => {
      if (!reply.problem) return record(enabled[0]?.id ?? "", reply.services);
      return (reply.problem.kind === FabricProblemKind.UNANSWERED ? later : impossible)(reply.problem.message);
    });
  });
}
