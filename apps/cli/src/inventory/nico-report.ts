// What `import --from-nico` says it did, or would do.
import { parseSwitchState, switchStateLabel } from "@signalbox/model";
import type { Skip } from "@signalbox/nico";
import type { NicoSwitch, RotationTarget } from "@signalbox/proto/api";
import { print, printJson, table } from "../kit/output.ts";
import { count } from "../kit/text.ts";
import type { Adoptions } from "./adoption.ts";
import { noteWarnings } from "./import.ts";

const MAX_LEASES = 20;

interface Moved {
  name: string;
  rackId: string;
  bmcMac: string;
  nico: NicoSwitch;
  /** False for one that Signalbox had already. */
  isAdded: boolean;
}

export interface Report {
  dryRun: boolean;
  schema: string;
  targets: RotationTarget[];
  moved: Moved[];
  skips: Skip[];
  warnings: string[];
}

export const stateOf = ({ nico }: Moved): string =>
  switchStateLabel(parseSwitchState(JSON.parse(nico.stateJson))).replace(/.*\//, "");

function leasesOf(moved: Moved[]): { switch: string; port: string; mac: string; address: string; hostname: string }[] {
  return moved.flatMap(({ name, bmcMac, nico }) =>
    nico.leases.map((lease) => ({ switch: name, port: lease.mac === bmcMac ? "bmc" : "nvos", ...lease })),
  );
}

function rackTable(moved: Moved[]): string[] {
  if (moved.length === 0) return [];
  const racks = [...Map.groupBy(moved, ({ rackId }) => rackId)].map(([rackId, own]) => ({ rackId, own }));
  const lines = table(racks, {
    RACK: ({ rackId }) => rackId,
    ADDED: ({ own }) => own.filter(({ isAdded }) => isAdded).length,
    UNCHANGED: ({ own }) => own.filter(({ isAdded }) => !isAdded).length,
    PRIMARY: ({ own }) => own.find(({ nico }) => nico.isPrimary)?.name,
    "IN NICO": ({ own }) =>
      [...Map.groupBy(own, stateOf)].map(([state, alike]) => `${alike.length} ${state}`).join(", "),
  });
  return [...lines, ""];
}

function skipTable(skips: Skip[]): string[] {
  if (skips.length === 0) return [];
  const lines = table(skips, {
    SKIPPED: ({ kind }) => kind,
    NAME: ({ name }) => name,
    RACK: ({ rackId }) => rackId,
    WHY: ({ reason }) => reason,
  });
  return [...lines, ""];
}

function leaseTable(added: Moved[]): string[] {
  const leases = leasesOf(added);
  if (leases.length === 0) return [];
  return [
    "These addresses are not fixed in Signalbox's inventory. They hold only while NICo, or your own DHCP server, goes on serving them:",
    ...table(leases.slice(0, MAX_LEASES), {
      SWITCH: (lease) => lease.switch,
      PORT: ({ port }) => port,
      MAC: ({ mac }) => mac,
      LEASE: ({ address }) => address,
    }),
    ...(leases.length > MAX_LEASES ? [`and ${leases.length - MAX_LEASES} more, which --json lists`] : []),
    "",
  ];
}

export function printJsonReport(
  { dryRun, schema, targets, moved, skips, warnings }: Report,
  adoptions?: Adoptions,
): void {
  noteWarnings(warnings);
  const switches = moved.map((one) => {
    const { name, rackId, bmcMac, nico, isAdded } = one;
    return { id: nico.switchId, name, rackId, bmcMac, state: stateOf(one), isPrimary: nico.isPrimary, isAdded };
  });
  const rotationTargets = targets.map(({ family, targetVersion }) => ({ family, targetVersion }));
  printJson({
    dryRun,
    schema,
    switches,
    skipped: skips,
    leases: leasesOf(moved),
    rotationTargets,
    warnings,
    ...(adoptions && { adoptions }),
  });
}

export function printReport({ dryRun, schema, targets, moved, skips, warnings }: Report): void {
  noteWarnings(warnings);
  const added = moved.filter(({ isAdded }) => isAdded);
  print([...rackTable(moved), ...leaseTable(added), ...skipTable(skips)]);
  const versions = targets.map(({ family, targetVersion }) => `${family.toUpperCase()} ${targetVersion}`).join(", ");
  print(`NICo's schema is ${schema}${versions && `, and the versions of its site-wide passwords are ${versions}`}.`);
  const skipped = (kind: Skip["kind"]): string => count(skips.filter((skip) => skip.kind === kind).length, kind);
  const rest = skips.length > 0 ? `; ${skipped("rack")} and ${skipped("switch")} skipped` : "";
  print(`${count(moved.length, "switch")}: ${added.length} added, ${moved.length - added.length} unchanged${rest}`);
  if (dryRun) print("This was a dry run: nothing has changed.");
}
