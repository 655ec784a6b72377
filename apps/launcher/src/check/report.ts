// The result of a check, as `--json` prints it. Pure.
import { CHECK_SEVERITIES, CHECKS, type Checked, type CheckFinding, type CheckSeverity } from "@signalbox/model";
import type { SignOfService } from "@signalbox/nvue";
import type { Send } from "./sends.ts";

export const PARTS = {
  settings: "Site file",
  postgres: "PostgreSQL",
  nats: "NATS",
  vault: "Vault",
  backend: "Backend",
  sso: "Single sign-on",
  certificates: "Certificates",
  inventory: "Inventory",
  bmcs: "BMCs",
  nvos: "NVOS",
} as const;

export type Part = keyof typeof PARTS;

export interface TrayReport {
  name: string;
  bmcMac: string;
  rackId: string | null;
  /** Undefined when NVUE did not answer. */
  signsOfService: SignOfService[] | undefined;
  sends: Send[];
  /** The key of a setting that holds all of `sends` back. */
  heldBy?: string;
}

export interface ReportedFinding extends CheckFinding {
  part: Part;
  severity: CheckSeverity;
  advice: string;
}

export interface Report {
  ok: boolean;
  parts: { part: Part; status: CheckSeverity | "ok"; summary: string }[];
  /** Worst first. */
  findings: ReportedFinding[];
  trays: TrayReport[];
}

export function reportOf(checked: Partial<Record<Part, Checked>>, trays: TrayReport[] = []): Report {
  const present = (Object.keys(PARTS) as Part[]).flatMap((part) => (checked[part] ? { part, ...checked[part] } : []));
  const all = present.flatMap(({ part, findings }) =>
    findings.map(({ code, kind, subject, message }) => ({ part, code, kind, subject, message, ...CHECKS[code] })),
  );
  // Several services meet the same fault of a server, and several uses share one file.
  const distinct = [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
  const findings = CHECK_SEVERITIES.flatMap((severity) => distinct.filter((one) => one.severity === severity));
  const statusOf = (part: Part): CheckSeverity | "ok" => findings.find((one) => one.part === part)?.severity ?? "ok";
  return {
    ok: findings[0]?.severity !== "mistake",
    parts: present.map(({ part, summary }) => ({ part, status: statusOf(part), summary })),
    findings,
    trays,
  };
}
