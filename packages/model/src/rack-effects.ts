// How a rack's pass changes its switches. It is applied to their rows under lock, so it needs no revision of theirs.
import { isFinished, type RackWritten, type UpdateStatus } from "./reprovisioning.ts";
import type { SwitchRecord } from "./switch-record.ts";

export interface RackEffects {
  /** By switch id. */
  writes?: Record<string, Partial<RackWritten>>;
  /** This switch becomes the rack's only primary. */
  primary?: string;
  /** This cycle has ended: what is left of its requests is cleared, and so is the status of work that it left unfinished. */
  release?: string;
}

export type RackColumns = RackWritten & Pick<SwitchRecord, "isPrimary">;

export function applyRackEffects(record: SwitchRecord, rackId: string, effects: RackEffects): RackColumns {
  const { writes, primary, release } = effects;
  const isOurs = record.rackId === rackId;
  const written = { ...record, ...(isOurs && writes?.[record.id]) };
  const isReleased = (cycleId: string | undefined): boolean => release !== undefined && cycleId === release;
  const kept = (status: UpdateStatus | null): UpdateStatus | null =>
    isReleased(status?.cycle_id) && !isFinished(status) ? null : status;
  const { reprovisioningRequested: request, fabricManagerStatus } = written;
  return {
    reprovisioningRequested: isReleased(request?.cycle_id) ? null : request,
    firmwareUpgradeStatus: kept(written.firmwareUpgradeStatus),
    nvosUpdateStatus: kept(written.nvosUpdateStatus),
    fabricManagerStatus,
    isPrimary: isOurs && primary !== undefined ? record.id === primary : record.isPrimary,
  };
}
