import { isDeepStrictEqual } from "node:util";
import {
  type Action,
  type Failure,
  hasDispatched,
  type MaintenanceRequest,
  maintenanceKind,
  maintenanceStepName,
  type ProblemCode,
  type StateOf,
} from "@signalbox/model";
import { fail, moveTo, type Patch, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { awaitPrimary } from "../steps/adoption.ts";
import { whyUnmanaged } from "../steps/bring-up.ts";
import {
  type CertificateStep,
  followCertificate,
  NO_SERVICES,
  servicesOf,
  startCertificate,
} from "../steps/certificate.ts";
import { withClaim } from "../steps/claim.ts";
import { switchPower } from "../steps/power.ts";

/**
 * Enters Maintenance once the request has the switch's claim. Until then the switch stays in its state, unless
 * `refused` gives it something else to do (S32, S33, S38).
 */
export function startMaintenance(
  facts: SwitchFacts,
  request: MaintenanceRequest,
  { patch, refused }: { patch?: Patch; refused?: SwitchDecision },
): SwitchDecision {
  const { operation } = request;
  const kind = maintenanceKind(operation);
  const job = kind === "certificate" ? { configure_certificate: "Start" as const } : {};
  const start = moveTo(
    { state: "maintenance", operation, request, ...job },
    { ...patch, operations: [{ slot: "maintenance", state: "running" }] },
  );
  const action: Action =
    kind === "certificate" ? { kind, services: servicesOf(facts) } : { kind: "power", action: kind };
  // The tray has moved to a held rack since the request. A restart must not go out by itself when that is released.
  const held = (cause: string): SwitchDecision => {
    const message = `${kind} was not sent: ${cause}`;
    const operations = [{ slot: "maintenance", state: "failed", message, code: "held" } as const];
    return { kind: "wait", reason: message, recheckMs: 0, patch: { maintenanceRequested: null, operations } };
  };
  return withClaim(
    facts,
    { slot: "maintenance", action, refused: ({ code, message }) => (code === "held" ? held(message) : refused) },
    start,
  );
}

/** Carries out a power action or a certificate renewal, and ends in Ready or Error (S39 to S48). */
export function maintenance(state: StateOf<"maintenance">, facts: SwitchFacts): SwitchDecision {
  const { record } = facts;
  // The request may have been cancelled and replaced since this state began. The newer one must not be cleared.
  const ownsSlot = state.request !== undefined && isDeepStrictEqual(state.request, record.maintenanceRequested);
  const wasCancelled = state.request !== undefined && !ownsSlot && !hasDispatched(record);
  const goBack = (patch?: Patch): SwitchDecision =>
    record.failure ? fail(record.failure, patch) : moveTo({ state: "ready" }, patch);
  if (wasCancelled) return goBack();

  const name = maintenanceStepName(state.operation);
  const finish = (result: "succeeded" | "failed", message: string, code?: ProblemCode): Patch =>
    ownsSlot ? { maintenanceRequested: null, operations: [{ slot: "maintenance", state: result, message, code }] } : {};
  const succeeded = (message: string, patch?: Patch): SwitchDecision =>
    moveTo({ state: "ready" }, { ...finish("succeeded", message), ...patch });
  const failed = (failure: Omit<Failure, "step">): SwitchDecision =>
    fail({ step: name, ...failure }, finish("failed", failure.cause, failure.code));

  const kind = maintenanceKind(state.operation);
  const unmanaged = whyUnmanaged(facts);
  const unmanagedCode = facts.policy.hasComponentManager ? "incomplete" : "unsupported";
  if (kind !== "certificate") {
    if (unmanaged) return failed({ code: unmanagedCode, cause: `${kind} was not sent: ${unmanaged}` });
    // The switch itself has not failed, and a restart must not go out by itself once the doubt or the hold has ended.
    const refused = (message: string, code: ProblemCode): SwitchDecision => goBack(finish("failed", message, code));
    return switchPower(facts, kind, { succeeded, failed, refused });
  }

  const cannot = (code: ProblemCode, reason: string): SwitchDecision =>
    failed({ code, cause: `cannot configure the certificate: ${reason}` });
  const skippedSteps = record.skippedSteps.filter(({ step }) => step !== "ConfigureCertificate");
  const step: CertificateStep = {
    name,
    stateAt: (job) => ({ ...state, configure_certificate: job }),
    completed: () => succeeded("the certificate was installed", { skippedSteps }),
    installedNothing: (reason) =>
      succeeded(reason, { skippedSteps: [...skippedSteps, { step: "ConfigureCertificate", reason }] }),
    unsupported: (reason) => cannot("unsupported", reason),
    failed,
  };
  const job = state.configure_certificate ?? "Start";
  if (job !== "Start") return followCertificate(facts, step, job.WaitForComplete.job_id);
  if (unmanaged) return cannot(unmanagedCode, unmanaged);
  const waiting = awaitPrimary(facts);
  if (waiting) return waiting;
  return servicesOf(facts).length === 0 ? succeeded(`nothing was done: ${NO_SERVICES}`) : startCertificate(facts, step);
}
