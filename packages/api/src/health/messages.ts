// Stored health as messages.
import { type HealthAlert, type HealthFacts, type HealthReport, healthStatus, staleSources } from "@signalbox/model";
import type { HealthSummary } from "@signalbox/proto/api";
import type { HealthProbeAlert, HealthReport as ReportMessage } from "@signalbox/proto/health";
import type { RackView } from "@signalbox/store";

export function alertMessage({ in_alert_since, tenant_message, ...rest }: HealthAlert): HealthProbeAlert {
  return { ...rest, inAlertSince: new Date(in_alert_since), tenantMessage: tenant_message };
}

export function reportMessage({ source, triggered_by, observed_at, successes, alerts }: HealthReport): ReportMessage {
  return {
    source,
    triggeredBy: triggered_by,
    observedAt: new Date(observed_at),
    successes,
    alerts: alerts.map(alertMessage),
  };
}

export function healthSummary({ health, now }: { health: HealthFacts; now: Date }): HealthSummary {
  return {
    status: healthStatus(health, now),
    since: health.leakSince ?? health.alertSince ?? undefined,
    alertingProbes: [...new Set(health.summary.alerts.map(({ id }) => id))],
    staleSources: staleSources(health, now),
    replacedBy: health.summary.replacedBy ?? "",
    unhealthySwitches: [],
  };
}

export function rackHealthSummary(rack: RackView): HealthSummary {
  const unhealthy = rack.members.filter(({ id }) => rack.unhealthyIds.has(id));
  return { ...healthSummary(rack), unhealthySwitches: unhealthy.map(({ name }) => name).sort() };
}
