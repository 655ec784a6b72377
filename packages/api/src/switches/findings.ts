// What to say of the findings of a switch that is Ready (X11, X41). Pure.
import type { AdoptedSwitch, SwitchRecord } from "@signalbox/model";
import type { Explanation } from "../explanation.ts";

type Found = Pick<SwitchRecord, "id" | "findings" | "adoption">;

const CURES: Record<NonNullable<AdoptedSwitch["problem"]>, [advice: string, kind: "refresh" | "renew-certificate"]> = {
  certificateMissing: [
    "RMS cannot update it without mTLS. A certificate restarts those services and shuts out clients that have none, so choose the time.",
    "renew-certificate",
  ],
  nvosLoginRefused: [
    "The vault's login goes before the inventory's. Import the right one, or store it with \"credential set nvos\". After a change elsewhere, have the switch read again.",
    "refresh",
  ],
  unconfirmed: [
    "Cure the cause, and have it read again. That also happens by itself, at least once an hour.",
    "refresh",
  ],
};

function describeFindings({ findings, adoption }: Found): string {
  return `${adoption ? "adoption" : "bring-up"} found that ${findings.map(({ message }) => message).join("; ")}`;
}

export function explainFindings(record: Found): Explanation {
  const summary = `Ready, but ${describeFindings(record)}`;
  const code = record.adoption?.problem;
  if (!code) return { summary, code: "checkFailed" };
  const [advice, kind] = CURES[code];
  return { summary, code, advice, nextAction: { kind, switchId: record.id } };
}
