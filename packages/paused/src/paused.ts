import type { Pause } from "@signalbox/model";

export interface Pausable {
  pause: Pause | null;
}

/** The one check that holds a device back (P07). The reconciler makes it before any decision, and so do direct calls. */
export function whyPaused({ pause }: Pausable): string | undefined {
  return pause ? `paused by ${pause.by}: ${pause.reason}` : undefined;
}
