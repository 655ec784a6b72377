// Reads the report of another program, or of a person (H02, H03).
import { isOwnSource, type NewReport, type Probe } from "@signalbox/model";
import type { HealthProbeAlert, HealthReport } from "@signalbox/proto/health";
import type { Caller } from "../access/caller.ts";
import { readPlain, readText, readTime } from "../fields.ts";
import { describeBytes, KIB } from "../intake/limits.ts";
import { invalid, quoted } from "../refusals.ts";
import { checkLength } from "../switches/selection.ts";

const MAX_NAME_BYTES = 256;
const MAX_TARGET_BYTES = 512;
const MAX_MESSAGE_BYTES = 4 * KIB;
const MAX_CLASSIFICATIONS = 16;
const MAX_PROBES = 1000;
const MAX_REPORT_BYTES = 128 * KIB;

/** A source, the id of a probe or a classification. */
export function readName(field: string, text: string): string {
  if (text.trim() === "") throw invalid(field, "is required");
  return readPlain(field, readText(field, text, MAX_NAME_BYTES));
}

function readProbe(field: string, { id, target }: Probe): Probe {
  return { id: readName(`${field}.id`, id), target: target && readText(`${field}.target`, target, MAX_TARGET_BYTES) };
}

function readAlert(field: string, alert: HealthProbeAlert): NewReport["alerts"][number] {
  const { message, tenantMessage, classifications } = alert;
  checkLength(`${field}.classifications`, classifications, MAX_CLASSIFICATIONS);
  return {
    ...readProbe(field, alert),
    message: readText(`${field}.message`, message, MAX_MESSAGE_BYTES),
    tenant_message: tenantMessage && readText(`${field}.tenant_message`, tenantMessage, MAX_MESSAGE_BYTES),
    classifications: classifications.map((one, index) => readName(`${field}.classifications[${index}]`, one)),
  };
}

export function readReport(field: string, given: HealthReport | undefined, { name, role }: Caller): NewReport {
  if (!given) throw invalid(field, "is required");
  const source = readName(`${field}.source`, given.source);
  if (isOwnSource(source))
    throw invalid(`${field}.source`, `${quoted(source)} is reserved for Signalbox's own reports`);
  checkLength(`${field}.successes`, given.successes, MAX_PROBES);
  checkLength(`${field}.alerts`, given.alerts, MAX_PROBES);
  const report: NewReport = {
    source,
    triggered_by: role === "health" || name === "anonymous" ? undefined : name,
    observed_at: readTime(`${field}.observed_at`, given.observedAt)?.toISOString(),
    successes: given.successes.map((one, index) => readProbe(`${field}.successes[${index}]`, one)),
    alerts: given.alerts.map((one, index) => readAlert(`${field}.alerts[${index}]`, one)),
  };
  if (Buffer.byteLength(JSON.stringify(report)) > MAX_REPORT_BYTES)
    throw invalid(field, `is larger than ${describeBytes(MAX_REPORT_BYTES)} as JSON`);
  return report;
}
