import type { HealthSummary } from "@signalbox/proto/api";
import { age, someOf } from "../kit/text.ts";

const MOST_NAMED = 3;

/** What lies behind the status. */
export function healthDetail(summary: HealthSummary): string {
  const { status, alertingProbes, staleSources, replacedBy, unhealthySwitches } = summary;
  const named = (what: string, names: string[]): string | false =>
    names.length > 0 && `${what}: ${someOf(names, MOST_NAMED)}`;
  const parts = [
    named("alerts", alertingProbes),
    named("stale", staleSources),
    replacedBy && `other reports are hidden by ${replacedBy}`,
    status === "unknown" && staleSources.length === 0 && !replacedBy && "nothing has looked at it",
    named("switches with alerts", unhealthySwitches),
  ];
  return parts.filter(Boolean).join("; ");
}

export function healthText(summary: HealthSummary | undefined): string {
  if (!summary) return "";
  const status = summary.since ? `${summary.status} for ${age(summary.since)}` : summary.status;
  return [status, healthDetail(summary)].filter(Boolean).join("; ");
}
