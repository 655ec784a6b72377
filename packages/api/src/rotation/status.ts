// The progress of a rotation, as messages and gauges.
import {
  commandFor,
  describeLag,
  isPublished,
  LAG_CAUSES,
  nextAttemptAt,
  PASSWORD_FAMILIES,
  type PasswordFamily,
  type Standing,
} from "@signalbox/model";
import type { PasswordStatus, RotationStatus } from "@signalbox/proto/api";
import { rotationTargets } from "@signalbox/store/site";
import { type Gauge, gauge, type Sample } from "@signalbox/telemetry";
import { eq } from "drizzle-orm";
import type { ApiContext } from "../context.ts";
import type { SwitchCriteria } from "../storage/switches.ts";
import { isEnabled } from "./families.ts";
import { countLeaving, countStandings, type DeviceStanding, type StandingGroup } from "./standings.ts";

const STANDINGS: Standing[] = ["converged", "pending", "quarantined", "retained"];

/** An import stores whatever NICo's database had, so the shape is not taken on trust. */
function readRequest(stored: unknown): Pick<RotationStatus, "reason" | "requester"> {
  const { reason, initiator } = Object(stored) as Record<string, unknown>;
  return {
    reason: typeof reason === "string" ? reason : "",
    requester: Array.isArray(initiator) ? initiator.join(", ") : "",
  };
}

export function total(groups: StandingGroup[], field: "switches" | "dated" | "keepingLogin" = "switches"): number {
  return groups.reduce((sum, group) => sum + group[field], 0);
}

export async function rotationStatus(
  context: ApiContext,
  family: PasswordFamily,
  criteria?: SwitchCriteria,
): Promise<RotationStatus> {
  const { db, settings } = context;
  const [target] = await db.select().from(rotationTargets).where(eq(rotationTargets.family, family));
  const groups = await countStandings(context, family, criteria);
  const enabled = isEnabled(settings, family);
  const standing = (wanted: Standing): number => total(groups.filter((group) => group.standing === wanted));
  const byCause = Map.groupBy(groups, ({ lag }) => lag);
  const times = groups.flatMap(({ oldestSetAt }) => oldestSetAt?.getTime() ?? []);
  const version = target ? { version: target.targetVersion, perSwitch: target.perSwitch } : null;
  return {
    family,
    perSwitch: false,
    ...(isPublished(family, version) && version),
    startedAt: target?.startedAt,
    ...readRequest(target?.request),
    enabled,
    converged: standing("converged"),
    pending: standing("pending"),
    quarantined: standing("quarantined"),
    retained: standing("retained"),
    leaving: await countLeaving(context, family, criteria),
    complete: standing("pending") + standing("quarantined") === 0,
    lags: [...byCause]
      .flatMap(([cause, alike]) => (cause ? { cause, stuck: LAG_CAUSES[cause], count: total(alike) } : []))
      .sort((a, b) => a.cause.localeCompare(b.cause)),
    oldestSetAt: times.length > 0 ? new Date(Math.min(...times)) : undefined,
    unknownAge: total(groups) - total(groups, "dated"),
  };
}

export function passwordStatus({
  id,
  name,
  rackId,
  state,
  record,
  standing,
  lag: cause,
}: DeviceStanding): PasswordStatus {
  const { family, bmcMac, forced, failures } = record;
  const told = cause
    ? { cause, stuck: LAG_CAUSES[cause], ...describeLag(cause, state, record, id, new Date()) }
    : undefined;
  return {
    switchId: id,
    switchName: name,
    rackId: rackId ?? "",
    bmcMac,
    family,
    standing,
    version: record.currentVersion ?? undefined,
    perSwitch: record.currentPerSwitch,
    setAt: record.passwordSetAt ?? undefined,
    stagedVersion: record.stagedVersion ?? undefined,
    forced,
    failures,
    lastAttemptAt: record.lastAttemptAt ?? undefined,
    lastError: record.lastError ?? "",
    lastErrorCode: record.lastErrorCode ?? undefined,
    quarantinedUntil: nextAttemptAt(record),
    lag: told && { ...told, advice: told.advice ?? "", command: told.nextAction ? commandFor(told.nextAction) : "" },
  };
}

/** A family that has never been rotated has no samples, so it costs a site nothing. */
export async function rotationGauges(context: ApiContext): Promise<Gauge[]> {
  const stored = await context.db.select({ family: rotationTargets.family }).from(rotationTargets);
  const families = PASSWORD_FAMILIES.filter((family) => stored.some((one) => one.family === family));
  const all = await Promise.all(families.map((family) => rotationStatus(context, family)));
  const published = all.filter(({ version }) => version !== undefined);
  const times = (field: "startedAt" | "oldestSetAt"): Sample[] =>
    published.flatMap(({ family, [field]: time }): Sample[] => (time ? [[time.getTime() / 1000, { family }]] : []));
  return [
    gauge(
      "signalbox_passwords",
      "Managed switches, by how their password stands against the newest version",
      published.flatMap((one) =>
        STANDINGS.map((standing): Sample => [one[standing], { family: one.family, standing }]),
      ),
    ),
    gauge(
      "signalbox_password_published_timestamp_seconds",
      "When the newest version was published",
      times("startedAt"),
    ),
    gauge(
      "signalbox_password_oldest_timestamp_seconds",
      "When Signalbox set the oldest password that is in use",
      times("oldestSetAt"),
    ),
  ];
}
