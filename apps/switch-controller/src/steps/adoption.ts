// Takes over a switch that is in service, and keeps the findings of that true. Nothing here changes the switch (X41).
import { isDeepStrictEqual } from "node:util";
import {
  ADOPTION_RECHECK_MS,
  ADOPTION_RETRY,
  type AdoptedSwitch,
  BRING_UP,
  backoffMs,
  type Finding,
  isFiller,
  isNewsToRack,
  type ServiceAnswer,
  type ServiceReading,
  servicesForSwitch,
  UNREAD_SWITCH,
  whyUndeclared,
} from "@signalbox/model";
import { mapFinalDecision } from "@signalbox/reconciler";
import { moveTo, type Patch, type SwitchDecision, type SwitchFacts, wait } from "../decision.ts";
import { seedNvosLogin } from "./nvos-login.ts";

/** For a switch that waits for its tray, or for its rack. Neither wakes it. */
const WRONG_TRAY_MS = 15_000;
const RACK_MS = 1_000;

interface Judged extends Pick<AdoptedSwitch, "problem"> {
  messages: string[];
}

function judgeReading({ policy }: SwitchFacts, { bindings, isClusterEnabled }: ServiceReading): Judged {
  const wanted = policy.bindsMtls ? servicesForSwitch(policy.mtlsServices, isClusterEnabled ?? false) : [];
  const unbound = wanted.filter(
    (name) => bindings[name] && !(bindings[name].certificate && bindings[name].caCertificate),
  );
  const unread = [
    ...wanted.flatMap((name) => (bindings[name] ? [] : `the binding of ${name}`)),
    ...(isClusterEnabled === undefined ? ["the state of the cluster"] : []),
  ];
  const messages = [
    ...(unbound.length > 0 ? [`mTLS is not bound for ${unbound.join(", ")}`] : []),
    ...(unread.length > 0 ? [`NVUE does not show ${unread.join(", or ")}`] : []),
  ];
  return { messages, problem: unbound.length > 0 ? "certificateMissing" : unread.length > 0 ? "unconfirmed" : null };
}

function judge(facts: SwitchFacts, answer: ServiceAnswer): Judged {
  if (answer.kind === "read") return judgeReading(facts, answer.reading);
  if (answer.kind === "refused")
    return { problem: "nvosLoginRefused", messages: [`NVOS refuses its login: ${answer.why}`] };
  if (answer.kind === "selfSigned" && facts.policy.bindsMtls) {
    const message = "NVUE serves a self-signed certificate, so its mTLS is not bound and it was sent no login";
    return { problem: "certificateMissing", messages: [message] };
  }
  return { problem: "unconfirmed", messages: [`NVUE could not be read: ${answer.why}`] };
}

function recorded(facts: SwitchFacts, answer: ServiceAnswer): Patch {
  const { record, now } = facts;
  const before = record.adoption ?? UNREAD_SWITCH;
  const { problem, messages } = judge(facts, answer);
  if (isFiller(facts.expected?.serialNumber ?? ""))
    messages.push("the inventory has no serial number to compare the tray's with");
  const isClusterEnabled = answer.kind === "read" ? (answer.reading.isClusterEnabled ?? null) : null;
  const isNews =
    !before.readAt || !isDeepStrictEqual([problem, isClusterEnabled], [before.problem, before.isClusterEnabled]);
  const readAt = now.toISOString();
  const failures = answer.kind === "silent" ? before.failures + 1 : 0;
  return {
    adoption: { ...before, readAt, newsAt: isNews ? readAt : before.newsAt, failures, problem, isClusterEnabled },
    findings: [
      ...messages.map((message): Finding => ({ step: "Adoption", message })),
      ...record.findings.filter(({ step }) => step !== "Adoption"),
    ],
  };
}

/** The vault's managed login stays. The inventory's is copied only where there is none. */
function read(facts: SwitchFacts, onAnswer: (answer: ServiceAnswer) => SwitchDecision): SwitchDecision {
  const { record, policy } = facts;
  return seedNvosLogin(facts, record.bmcMac ?? "", () =>
    policy.hasComponentManager
      ? { kind: "call", name: "readService", request: record.id, onReply: onAnswer }
      : onAnswer({ kind: "blocked", why: "the site has no component manager" }),
  );
}

/** In place of Configuring. A tray that is not the declared one stays where it can be corrected or deleted. */
export function adopt(facts: SwitchFacts, declaredSerial: string, patch: Patch): SwitchDecision {
  const refuse = (why: string): SwitchDecision => ({
    ...wait(`it is not adopted, because ${why}`, WRONG_TRAY_MS),
    patch,
  });
  const undeclared = whyUndeclared(facts.record.serialNumber, declaredSerial);
  if (undeclared) return refuse(undeclared);
  return read(facts, (answer) =>
    answer.kind === "another"
      ? refuse(answer.why)
      : moveTo(BRING_UP.FetchInfo, { ...patch, ...recorded(facts, answer) }),
  );
}

/** Null when nothing is left to look into. */
function msUntilReading({ record: { adoption }, now }: SwitchFacts): number | null {
  if (!adoption) return null;
  if (!adoption.readAt) return 0;
  if (!adoption.problem) return null;
  const readAt = Date.parse(adoption.readAt);
  const { failures } = adoption;
  const afterMs = failures > 0 ? backoffMs(failures, ADOPTION_RETRY, 1) : ADOPTION_RECHECK_MS;
  return Math.max(0, readAt + afterMs - now.getTime());
}

/** Reads an adopted switch again when that is wanted or due. `otherwise` is what the switch at rest would do. */
export function recheckAdoption(facts: SwitchFacts, otherwise: SwitchDecision): SwitchDecision {
  const dueInMs = msUntilReading(facts);
  if (dueInMs === null) return otherwise;
  if (dueInMs === 0) return read(facts, (answer) => ({ kind: "continue", patch: recorded(facts, answer) }));
  return mapFinalDecision(otherwise, ({ patch }) => ({
    ...wait("until its findings are looked into again", dueInMs),
    patch,
  }));
}

/** Which services get a certificate depends on whether the switch is the primary, and only its rack finds that out. */
export function awaitPrimary({ record, rack }: SwitchFacts): SwitchDecision | undefined {
  const { id, adoption, rackId, fabricManagerStatus, callKey } = record;
  const isUnknown = rackId && !fabricManagerStatus && adoption?.readAt && isNewsToRack(id, adoption, rack.adoption);
  return isUnknown && callKey === null
    ? wait("waiting for its rack to read which switch is the primary", RACK_MS)
    : undefined;
}

/** For a switch that comes back from work that may have cured a finding. */
export function afterWork({ state, adoption }: SwitchFacts["record"]): Patch {
  // Only an update sets the password, and a login that is still wrong brings the account nearer to its lock.
  const mayBeCured =
    state.state === "reprovisioning" || (state.state === "maintenance" && adoption?.problem !== "nvosLoginRefused");
  return adoption?.problem && mayBeCured ? { adoption: { ...adoption, readAt: null, failures: 0 } } : {};
}
