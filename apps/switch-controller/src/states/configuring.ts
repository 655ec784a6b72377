import { BRING_UP, configureCertificateState, type JobStep, type StateOf } from "@signalbox/model";
import { SeedOutcome } from "@signalbox/proto/internal";
import { moveTo, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { failBringUp, skip, whyUnmanaged } from "../steps/bring-up.ts";
import {
  type CertificateStep,
  followCertificate,
  NO_SERVICES,
  servicesOf,
  startCertificate,
} from "../steps/certificate.ts";
import { disableMtls } from "../steps/disable-mtls.ts";
import { changePassword, rotateInBringUp } from "../steps/new-password.ts";
import { seedNvosLogin, withNvosLogin } from "../steps/nvos-login.ts";

/** Installs the switch's certificate, or records why that was skipped (S15 to S21, X02). */
function configureCertificate(job: JobStep, facts: SwitchFacts): SwitchDecision {
  const name = "ConfigureCertificate";
  const skipBecause = (reason: string): SwitchDecision => skip(facts, name, reason, BRING_UP.RotateOsPassword);
  const step: CertificateStep = {
    name,
    stateAt: configureCertificateState,
    completed: () => moveTo(BRING_UP.RotateOsPassword),
    installedNothing: skipBecause,
    unsupported: skipBecause,
    failed: (failure) => failBringUp({ ...failure, step: name, cause: `${failure.cause}; mTLS is not restored` }),
  };
  if (job !== "Start") return followCertificate(facts, step, job.WaitForComplete.job_id);

  const unmanaged = whyUnmanaged(facts);
  if (unmanaged || servicesOf(facts).length === 0) return skipBecause(unmanaged ?? NO_SERVICES);
  return withNvosLogin(facts, startCertificate(facts, step));
}

/**
 * Has the vault copy the imported NVOS login to its managed path, if that is empty (S22 to S26, W21). Where NVOS has a
 * target, the switch is then given that password.
 */
function rotateOsPassword(facts: SwitchFacts): SwitchDecision {
  const { bmcMac, attempts } = facts.record;
  if (attempts.passwordChange) return changePassword(facts);
  const refuse = (cause: string): SwitchDecision =>
    failBringUp({ step: "RotateOsPassword", code: "incomplete", cause });
  if (!bmcMac) return refuse("the switch has no BMC MAC");
  return seedNvosLogin(facts, bmcMac, (outcome) => {
    if (outcome === SeedOutcome.PRESENT) return rotateInBringUp(facts);
    if (!facts.expected) return refuse(`the vault has no NVOS login, and no expected switch has the BMC MAC ${bmcMac}`);
    if (outcome === SeedOutcome.BAD_SOURCE)
      return refuse("the expected switch's NVOS login is incomplete or unreadable");
    return outcome === SeedOutcome.NO_SOURCE ? moveTo(BRING_UP.FetchInfo) : rotateInBringUp(facts);
  });
}

export function configuring({ config_state: step }: StateOf<"configuring">, facts: SwitchFacts): SwitchDecision {
  if (step === "RotateOsPassword") return rotateOsPassword(facts);
  if ("DisableMtls" in step) return disableMtls(step.DisableMtls.disable_mtls, facts);
  return configureCertificate(step.ConfigureCertificate.configure_certificate, facts);
}
