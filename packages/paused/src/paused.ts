// The one check that keeps a controller from deciding about an object (P06). It comes before any decision, so no state's
// handler and no kind of resource looks at a phase, and a new phase changes only this file.
import {
  describePause,
  type Pause,
  type Phase,
  type PortKind,
  type SwitchState,
  switchStateLabel,
  whyHeldBack,
} from "@signalbox/model";

/** What the BMC last said. Nothing is held for want of a reading. */
export interface Reading {
  reachable: boolean | null;
  powerState: string | null;
}

export interface Lifecycle {
  phase: Phase;
  state: SwitchState;
}

export interface Device extends Lifecycle {
  pause: Pause | null;
  reading: Reading | null;
  heldBack?: readonly PortKind[];
}

export interface Pausable {
  pause: Pause | null;
  /** A resource's switch, or null while that has not appeared. Switches and racks have none. */
  device?: Device | null;
}

/** The phase stays Running through an operation, and Ready is the only state of that phase that is none. */
export function whyOutOfService({ phase, state }: Lifecycle): string | undefined {
  if (phase !== "Running") return `the switch's phase is ${phase}, not Running`;
  return state.state === "ready" ? undefined : `the switch is in ${switchStateLabel(state)}`;
}

export function whyDown(reading: Reading | null): string | undefined {
  if (reading?.reachable === false) return "the switch is unreachable";
  const isOff = ["off", "poweringoff", "poweringon"].includes(reading?.powerState ?? "");
  return isOff ? "the switch is powered off" : undefined;
}

function whyHeldBy(device: Device | null): string | undefined {
  if (!device) return "the switch has not appeared";
  if (device.pause) return `the switch is ${describePause(device.pause)}`;
  if (device.heldBack?.includes("nvos")) return whyHeldBack("nvos");
  return whyOutOfService(device) ?? whyDown(device.reading);
}

/** A switch is held only by its own pause, since it must be worked on to become Running or reachable. */
export function whyPaused({ pause, device }: Pausable): string | undefined {
  return (device === undefined ? undefined : whyHeldBy(device)) ?? (pause ? describePause(pause) : undefined);
}
