// What NICo had on record of a switch or a rack that was taken over from it. Where the hardware differs, the hardware wins.
import type { RackStateOf } from "./rack-state.ts";

/** The limit for one entry of a history. */
export const MAX_NICO_STATE_BYTES = 16 * 1024;

export interface NicoSwitchRecord {
  switchId: string;
  /** The id is this tray's, and no other's that later has the same BMC MAC. */
  serialNumber: string;
  /** Absent if nobody had edited it. */
  metadata?: { name: string; description: string; labels: Record<string, string> };
  slotNumber: number | null;
  trayIndex: number | null;
}

export interface NicoRackRecord {
  primaryId: string | null;
  /** Absent for a rack that was Ready. */
  error?: RackStateOf<"error">;
}
