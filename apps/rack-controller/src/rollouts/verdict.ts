// Whether a rack is well after its update, by readings made since its wave's check began (X44). Pure.
import {
  compareVersions,
  describeAlike,
  foreignText,
  type HealthAlert,
  type HealthReports,
  isOfBmcContact,
  isStale,
  listReports,
  mergeOf,
  NO_REPORTS,
  OWN_SOURCES,
  probeKey,
  rackStateLabel,
  standbySource,
  wantedBy,
} from "@signalbox/model";
import type { RackSnapshot, RolloutRack, VersionsRecord } from "@signalbox/store";
import { versionsSince } from "./turn.ts";

type Rack = Pick<RackSnapshot, "record" | "members" | "now">;

export interface Health {
  ofRacks: ReadonlyMap<string, HealthReports>;
  ofSwitches: ReadonlyMap<string, HealthReports>;
}

export interface CheckFacts {
  row: Pick<RolloutRack, "plan" | "before">;
  rack: Rack;
  read: ReadonlyMap<string, VersionsRecord>;
  health: Health;
  since: Date;
}

export interface Verdict {
  kind: "well" | "unknown" | "bad";
  message: string;
}

interface Finding {
  kind: "unknown" | "bad";
  who: string;
  what: string;
}

const keyOf = (ownerId: string, alert: HealthAlert): string => `${ownerId} ${probeKey(alert)}`;

/** Those that a replacement hides count too. The rack's firmware report lags behind the versions, which are checked themselves. */
function alertsIn(reports: HealthReports = NO_REPORTS): HealthAlert[] {
  return listReports(reports).flatMap(({ report }) =>
    report.source === OWN_SOURCES.rackFirmware ? [] : report.alerts,
  );
}

/** What is kept of a rack's alerts before its update. */
export function alertKeys({ record, members }: Rack, { ofRacks, ofSwitches }: Health): string[] {
  return [
    ...alertsIn(ofRacks.get(record.id)).map((alert) => keyOf(record.id, alert)),
    ...members.flatMap(({ id }) => alertsIn(ofSwitches.get(id)).map((alert) => keyOf(id, alert))),
  ];
}

function newAlerts({ row }: CheckFacts, ownerId: string, reports: HealthReports | undefined): string[] {
  const known = new Set(row.before?.alerts);
  return alertsIn(reports)
    .filter((alert) => !known.has(keyOf(ownerId, alert)) && !isOfBmcContact(alert))
    .map(({ id, target }) => `the new alert ${id}${target ? ` on ${target}` : ""}`);
}

function whyHealthUnknown({ since, rack }: CheckFacts, reports: HealthReports = NO_REPORTS): string | undefined {
  const isOld = (source: string): boolean => new Date(mergeOf(reports, source)?.observed_at ?? 0) < since;
  const { bmc, reachability } = OWN_SOURCES;
  if (isOld(bmc) || mergeOf(reports, bmc)?.alerts.some(isOfBmcContact)) return "its BMC has not been read";
  if (mergeOf(reports, reachability) && isOld(reachability)) return "NVOS has not answered";
  // A report of nothing but alerts, such as a ticket's, has no good news that could have gone stale.
  const stale = listReports(reports).find(
    ({ report: { source, successes, observed_at } }) =>
      successes.length > 0 && source !== standbySource(reports) && isStale(source, observed_at, rack.now),
  );
  return stale && `the health source ${stale.report.source} is stale`;
}

function switchFindings(facts: CheckFacts, { id, name: who }: Rack["members"][number]): Finding[] {
  const { row, read, health, since } = facts;
  const reports = health.ofSwitches.get(id);
  const { components } = compareVersions(versionsSince(read.get(id)?.observed, since), wantedBy(row.plan) ?? []);
  const differences = components
    .filter(({ match }) => match === "differs")
    .map((one) => `${one.component} is ${one.observed}, not ${one.wanted}`);
  // No reading could settle a version that is undecidable, and the rack's own result says that it is unverified.
  const isUnread = components.some(({ reason }) => reason === "unread");
  const unknown = whyHealthUnknown(facts, reports);
  const gaps = [...(isUnread ? ["its versions have not been read"] : []), ...(unknown ? [unknown] : [])];
  // Until its sources have looked again, an alert may be left over from the restart.
  const alerts = newAlerts(facts, id, reports).map(
    (what): Finding => ({ kind: unknown ? "unknown" : "bad", who, what }),
  );
  return [
    ...differences.map((what): Finding => ({ kind: "bad", who, what })),
    ...alerts,
    ...gaps.map((what): Finding => ({ kind: "unknown", who, what })),
  ];
}

export function judgeRack(facts: CheckFacts): Verdict {
  const { record, members } = facts.rack;
  const who = "the rack";
  const { state } = record.state;
  const findings: Finding[] = [
    ...members.flatMap((member) => switchFindings(facts, member)),
    ...newAlerts(facts, record.id, facts.health.ofRacks.get(record.id)).map(
      (what): Finding => ({ kind: "bad", who, what }),
    ),
  ];
  if (members.length === 0) findings.push({ kind: "bad", who, what: "it has no switch" });
  if (state !== "ready")
    findings.push({
      kind: state === "error" ? "bad" : "unknown",
      who,
      what: `it is in ${rackStateLabel(record.state)}`,
    });
  const bad = findings.filter(({ kind }) => kind === "bad");
  const told = bad.length > 0 ? bad : findings;
  return {
    kind: told[0]?.kind ?? "well",
    message: foreignText(describeAlike(told.map(({ who, what }) => [who, what]))),
  };
}
