// The guarantees of docs/architecture.md, as pure checks on what can be seen from outside. Each gives its violations.
import { FAMILY_NAMES, PASSWORD_FAMILIES, type PasswordFamily } from "@signalbox/model";
import { type Operation, OperationState, type PasswordStatus, type Rack, type Switch } from "@signalbox/proto/api";
import type { SwitchState as Device } from "@signalbox/simulator";

const RETIRED = "Decommissioning/Decommissioned";

/** Every switch, rack and operation, as the API reports them. */
export interface Snapshot {
  switches: Switch[];
  racks: Rack[];
  operations: Operation[];
  /** The passwords that have not reached the newest version. */
  lagging: PasswordStatus[];
}

/** What the vault has as the logins of each switch that is not retired, by its id. */
export type StoredPasswords = Map<string, Record<PasswordFamily, string | undefined>>;

export interface SeenEvent {
  subject: string;
  version: string;
  messageId?: string;
}

export const isRetired = ({ state }: Switch): boolean => state === RETIRED;

export const isSwitchAtRest = ({ state, usable, identity }: Switch): boolean =>
  state === RETIRED || (state === "Ready" && usable && !identity?.doubts.length);

/** A rack that has lost switches to decommissioning may rest wherever that left it. */
export function isRackAtRest({ state, switches, wantedSwitches, missingSwitches, cycle }: Rack): boolean {
  if (cycle?.open) return false;
  const inService = switches.filter((each) => each.state !== RETIRED).length;
  return state === "Ready" || (missingSwitches.length === 0 && inService < wantedSwitches);
}

const devicesByMac = (devices: Device[]): Map<string | undefined, Device> =>
  new Map(devices.map((device) => [device.spec?.bmcMac.toUpperCase(), device]));

/**
 * Devices got no more resets, flashes and restarts than were asked for, and no fewer than were reported as done
 * (guarantee A).
 */
export function repeatedCalls({ switches, operations }: Snapshot, devices: Device[], repairs: Set<string>): string[] {
  const byTarget = Map.groupBy(operations, ({ switchId, rackId }) => switchId || rackId);
  const byMac = devicesByMac(devices);
  return switches.flatMap(({ id, name, rackId, bmcMac }) => {
    const device = byMac.get(bmcMac.toUpperCase());
    const own = (...kinds: string[]): Operation[] =>
      (byTarget.get(id) ?? []).filter(({ kind }) => kinds.includes(kind));
    const upgrades = (byTarget.get(rackId) ?? []).filter(
      (each) => each.kind === "rack-maintenance" && !repairs.has(each.id),
    );
    const retiredAt = own("decommission")[0]?.requestedAt;
    const succeeded = (asked: Operation[]): number =>
      asked.filter(({ state }) => state === OperationState.SUCCEEDED).length;
    // A rack's later upgrades succeed without a switch that has left it.
    const flashed = retiredAt ? 0 : succeeded(upgrades);
    const counts: [string, number | undefined, Operation[], number?][] = [
      ["restarts", device?.restarts, own("restart", "decommission")],
      ["NVOS resets", device?.nvosResets, own("decommission")],
      ["BMC resets", device?.bmcResets, own("decommission")],
      ["firmware jobs", device?.jobsSubmitted?.firmware, upgrades, flashed],
      ["image jobs", device?.jobsSubmitted?.image, upgrades, flashed],
    ];
    return counts.flatMap(([what, got = Number.NaN, asked, least = succeeded(asked)]) =>
      got >= least && got <= asked.length
        ? []
        : `A: ${name} got ${got} ${what} for ${asked.length} requests, of which ${least} succeeded`,
    );
  });
}

/**
 * Without repeats, each object's events are its history in order, and a repeat has the id of its original (guarantee
 * B).
 */
export function unpublished(histories: Map<string, string[]>, events: SeenEvent[], reader: string): string[] {
  const bySubject = Map.groupBy(events, ({ subject }) => subject);
  return [...histories].flatMap(([subject, versions]) => {
    const sightings = Map.groupBy(bySubject.get(subject) ?? [], ({ version }) => version);
    const seen = [...sightings.keys()];
    const wrongAt = [...versions, undefined].findIndex((version, index) => version !== seen[index]);
    if (wrongAt >= 0) {
      return `B: ${reader} has ${seen[wrongAt] ?? "nothing"} on ${subject} where the history has ${versions[wrongAt] ?? "nothing"}`;
    }
    return [...sightings]
      .filter(([, copies]) => new Set(copies.map(({ messageId }) => messageId)).size > 1)
      .map(([version]) => `B: ${version} on ${subject} was repeated under another message id`);
  });
}

/** Every accepted operation still exists, and has ended with a message (guarantee C). */
export function withoutResult({ operations }: Snapshot, accepted: Set<string>): string[] {
  const lost = accepted.difference(new Set(operations.map(({ id }) => id)));
  const open = operations.filter(({ endedAt, message }) => !endedAt || !message);
  return [
    ...[...lost].map((id) => `C: the operation ${id} was accepted, and is gone`),
    ...open.map(
      ({ kind, switchName, rackId, message }) => `C: ${kind} of ${switchName || rackId} has no result: ${message}`,
    ),
  ];
}

const unsettled = ({ switches, racks }: Snapshot): (Switch | Rack)[] => [
  ...switches.filter((each) => !isSwitchAtRest(each)),
  ...racks.filter((each) => !isRackAtRest(each)),
];

/** Every unsettled switch or rack says why and since when, and a stuck one says what to do (guarantee D). */
export function unexplained(snapshot: Snapshot): string[] {
  return unsettled(snapshot).flatMap(({ name, state, explanation }) => {
    if (!explanation?.summary || !explanation.since) return `D: ${name} in ${state} does not say why, or since when`;
    const isStuck = explanation.needsOperator || explanation.overdue || state === "Error";
    return isStuck && !explanation.advice ? `D: ${name} is stuck in ${state}, and does not say what to do` : [];
  });
}

/** Once the operator has followed the API's advice, no switch, rack or password is left unsettled (guarantee E). */
export function stranded(snapshot: Snapshot, expectedSwitches: number): string[] {
  const missing = expectedSwitches - snapshot.switches.length;
  return [
    ...(missing > 0 ? [`E: ${missing} switches never appeared`] : []),
    ...unsettled(snapshot).map(
      ({ name, state, explanation }) => `E: ${name} stays in ${state}: ${explanation?.summary}`,
    ),
    ...snapshot.lagging.map(
      ({ switchName, family, lag }) => `E: the ${family} password of ${switchName} lags: ${lag?.summary}`,
    ),
  ];
}

/** Each switch takes the vault's passwords, whatever became of its rotations and its images (guarantee I, X31). */
export function lostPasswords({ switches }: Snapshot, devices: Device[], stored: StoredPasswords): string[] {
  const byMac = devicesByMac(devices);
  return switches
    .filter((each) => !isRetired(each))
    .flatMap(({ id, name, bmcMac }) =>
      PASSWORD_FAMILIES.filter(
        (family) => byMac.get(bmcMac.toUpperCase())?.[`${family}Password`] !== stored.get(id)?.[family],
      ).map((family) => `I: ${name} does not take the vault's ${FAMILY_NAMES[family]} password`),
    );
}

/** No account was ever locked, even one that has since come free (guarantee I). */
export function lockouts(devices: Device[]): string[] {
  return devices.flatMap((device) =>
    PASSWORD_FAMILIES.filter((family) => device[`${family}Lockouts`] > 0).map(
      (family) => `I: the ${FAMILY_NAMES[family]} account of ${device.spec?.bmcMac} was locked`,
    ),
  );
}

/** Graceful stops alone cause no Error, no unknown outcome and no work for an operator (guarantee F). */
export function harmed({ operations }: Snapshot, errors: string[], interventions: Record<string, number>): string[] {
  return [
    ...errors.map((error) => `F: ${error}`),
    ...Object.entries(interventions).map(([what, times]) => `F: an operator had to ${what}, ${times} times`),
    ...operations
      .filter(({ message }) => /unknown/.test(message))
      .map(({ kind, switchName, rackId, message }) => `F: ${kind} of ${switchName || rackId}: ${message}`),
  ];
}

/** No tray got a call that was meant for another (guarantee G). A reset through the wrong BMC shows in the counts of A. */
export function misdirected(devices: Device[]): string[] {
  return devices.flatMap(({ spec, callsForOthers }) => callsForOthers.map((call) => `G: ${spec?.bmcMac} got ${call}`));
}

/** A rack's trays just after a hold was given, and just before it was released. */
export interface HeldRack {
  rackId: string;
  holder: string;
  before: Device[];
  after: Device[];
}

/** A job is counted when it is submitted and again when it installs, so one that was running already shows too. */
function disruptionsOf({ jobsSubmitted: jobs, ...device }: Device): Record<string, number> {
  const { restarts, powerOffs, flashes, nvosResets, bmcResets } = device;
  const { firmware = 0, image = 0, fabric = 0, factoryReset = 0, nsmUpdate = 0 } = jobs ?? {};
  return { restarts, powerOffs, flashes, nvosResets, bmcResets, firmware, image, fabric, factoryReset, nsmUpdate };
}

/** No held rack got a disruptive call (guarantee H). The runs make no emergency power-off and no override. */
export function disrupted(held: HeldRack[]): string[] {
  return held.flatMap(({ rackId, holder, before, after }) =>
    after.flatMap((device, index) => {
      const earlier = disruptionsOf(before[index] as Device);
      return Object.entries(disruptionsOf(device))
        .filter(([what, count]) => count !== earlier[what])
        .map(([what]) => `H: the count of ${what} rose on ${device.spec?.bmcMac} while ${holder} held ${rackId}`);
    }),
  );
}
