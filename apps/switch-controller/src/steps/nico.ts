import type { Finding, SwitchRecord } from "@signalbox/model";
import type { Patch, SwitchFacts } from "../decision.ts";

type Place = Pick<SwitchRecord, "slotNumber" | "trayIndex">;

const describe = ({ slotNumber, trayIndex }: Place): string =>
  `slot ${slotNumber ?? "none"} and tray ${trayIndex ?? "none"}`;

/** The place that was read wins over NICo's record, and a difference is a finding until the switch is next read. */
export function placedAgainstNico({ record, expected }: SwitchFacts, read: Place): Patch {
  const nico = expected?.adoption?.nicoSwitch;
  const differs = (key: keyof Place): boolean =>
    nico?.[key] !== null && read[key] !== null && nico?.[key] !== read[key];
  if (!nico || !(differs("slotNumber") || differs("trayIndex"))) return read;
  const finding: Finding = {
    step: "Adoption",
    message: `it is in ${describe(read)}, where NICo had ${describe(nico)}`,
  };
  return { ...read, findings: [...record.findings, finding] };
}
