// Whether the kind of import fits what the trays show of being in service (X41). Pure.
import type { CheckFinding } from "@signalbox/model";
import { describeSigns } from "@signalbox/nvue";
import type { TrayReport } from "./report.ts";

export interface JudgedTray extends TrayReport {
  isToBeAdopted: boolean;
}

const isDisturbed = ({ sends }: TrayReport): boolean => sends.some(({ call }) => call !== "first-bmc-password");

/** Without mTLS only a rack's primary shows a sign, so one tray speaks for its rack. */
export function judgeService(trays: JudgedTray[]): CheckFinding[] {
  const busyRacks = new Set(trays.flatMap(({ rackId, signsOfService }) => (signsOfService?.length && rackId) || []));
  return trays.flatMap((tray): CheckFinding[] => {
    const { name: subject, rackId, signsOfService: signs, isToBeAdopted } = tray;
    if (!signs) return [];
    const isBusy = signs.length > 0 || busyRacks.has(rackId ?? "");
    if (isToBeAdopted && !isBusy)
      return [{ code: "notInService", subject, message: "neither it nor its rack shows a sign of service" }];
    if (!isBusy || !isDisturbed(tray)) return [];
    return [{ code: "inService", subject, message: describeSigns(signs) || "another tray of its rack is in service" }];
  });
}
