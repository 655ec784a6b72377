// The steps of an update, and what each result of a step means. Racks and direct operations both follow this.
import { type Action, type CallResult, type FirmwareComponent, isUnderWay, outcomeProblem } from "./call.ts";
import type { ProblemCode } from "./problem.ts";
import { ACTIVITIES, type Activity } from "./reprovisioning.ts";

export type UpdateAction = Extract<Action, { kind: "firmware" | "image" | "password" }>;

/** An image may restore NVOS's factory password, so the two go together (X31). */
export function nvosSteps(digest: string): [image: UpdateAction, password: UpdateAction] {
  return [{ kind: "image", digest }, { kind: "password" }];
}

interface UpdateParts {
  hasFirmware: boolean;
  /** Those of the firmware step. */
  components: FirmwareComponent[];
  hasNvos: boolean;
}

/** No components means all of them. */
export function updateParts(wanted: FirmwareComponent[]): UpdateParts {
  const components = wanted.filter((component) => component !== "NVOS");
  const isAll = wanted.length === 0;
  return { hasFirmware: isAll || components.length > 0, components, hasNvos: isAll || wanted.includes("NVOS") };
}

/**
 * A newer BMC may be out of an older NVOS's reach, and a firmware job that fails for that would keep back the image that
 * cures it. So NVOS first is the safer order, though NICo's racks have the other (X48).
 */
export function activityOrder(isNvosFirst = false): readonly Activity[] {
  return isNvosFirst ? ["NvosUpdate", "FirmwareUpgrade", "ConfigureNmxCluster"] : ACTIVITIES;
}

/** Those of a direct update, which always has NVOS first. */
export function updateSteps(digest: string, wanted: FirmwareComponent[], force: boolean): UpdateAction[] {
  const { hasFirmware, components, hasNvos } = updateParts(wanted);
  const steps: Record<Activity, UpdateAction[]> = {
    FirmwareUpgrade: hasFirmware ? [{ kind: "firmware", digest, components, force }] : [],
    NvosUpdate: hasNvos ? nvosSteps(digest) : [],
    ConfigureNmxCluster: [],
  };
  return activityOrder(true).flatMap((activity) => steps[activity]);
}

export type StepStatus = { message: string } & (
  | { status: "running" }
  /** The outcome is unknown, and the switch may still be flashing. Nothing more is sent before the deadline (X32). */
  | { status: "held" }
  | { status: "completed" }
  /** Nothing was sent, and the same call may be tried later. */
  | { status: "retry" }
  /** It may have been sent, but is safe to send again under a new key. */
  | { status: "repeat" }
  | { status: "failed"; code: ProblemCode; owesPassword: boolean }
);

/** `job` is how the message names the step's job. Its default has no id, so that switches with one fault read alike. */
export function judgeStep(name: string, result: CallResult, job = `the ${name} job`): StepStatus {
  const { outcome, jobId, message, heldUntil } = result;
  const what = jobId ? job : `the ${name} call`;
  const note = message && ` (${message})`;
  // An image that failed, or whose end nobody saw, may still have left the factory password behind.
  const failed = (cause: string): StepStatus => ({
    status: "failed",
    message: cause,
    code: outcomeProblem(outcome),
    owesPassword: name === "image",
  });
  if (isUnderWay(outcome)) {
    return {
      status: "running",
      message: outcome === "in_flight" ? `${what} has no answer yet` : `${what} is ${outcome}${note}`,
    };
  }
  switch (outcome) {
    case "completed":
      return { status: "completed", message: jobId ? `${what} completed${note}` : `the backend accepted ${name}` };
    case "failed":
      return failed(`${what} failed: ${message}`);
    case "abandoned":
      return failed(`${what} was ${message}`);
    case "unknown": {
      const unknown = `the outcome of ${what} is unknown: ${message}`;
      if (name === "password") return { status: "repeat", message: unknown };
      return heldUntil ? { status: "held", message: unknown } : failed(unknown);
    }
    case "rejected":
      return { status: "retry", message: `${what} was not sent: ${message}` };
    case "invalid":
    case "incomplete":
    case "unsupported":
      return {
        status: "failed",
        message: `${what} was not sent: ${message}`,
        code: outcomeProblem(outcome),
        owesPassword: false,
      };
  }
}
