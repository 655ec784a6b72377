import { familyOf } from "@signalbox/model";
import type { ManifestInfo, ObservedVersion, SwitchVersions } from "@signalbox/proto/api";
import { printable } from "../kit/text.ts";

/** A spreadsheet would run a cell that begins with a sign, and would turn the version 0.10 into the number 0.1. */
const NEEDS_GUARD = /^\s*([=+\-@＝＋－＠]|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$)/i;

/** An apostrophe keeps a cell as text. */
export function csvCell(value = ""): string {
  const text = printable(NEEDS_GUARD.test(value) ? `'${value}` : value);
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const COLUMNS = ["switch", "switch_id", "rack", "component", "version", "source", "observed_at", "problem"];
const COMPARED = ["wanted", "match", "switch_match", "manifest", "manifest_digest"];

function rowsOf(one: SwitchVersions, manifest: ManifestInfo | undefined): (string | undefined)[][] {
  const { components: observed = [], problem } = one.versions ?? {};
  const row = (component: string, version: string | undefined, read?: ObservedVersion): (string | undefined)[] => [
    ...[one.switchName, one.switchId, one.rackId, component, version],
    ...(version ? [read?.source, read?.observedAt?.toISOString()] : ["", ""]),
    problem,
  ];
  if (!manifest)
    return observed.length > 0 ? observed.map((part) => row(part.component, part.version, part)) : [row("", "")];
  const { components = [], match: whole } = one.comparison ?? {};
  const about = [whole, manifest.name, manifest.digest];
  if (components.length === 0) return [[...row("", ""), "", "", ...about]];
  return components.map(({ component, observed: version, wanted, match }) => {
    const read = observed.find((part) => part.version && familyOf(part.component) === component);
    return [...row(component, version, read), wanted, match, ...about];
  });
}

/** With a manifest, the components are those that it has a version for. Every switch has at least one row. */
export function csvLines(switches: readonly SwitchVersions[], manifest: ManifestInfo | undefined): string[] {
  const rows = [manifest ? [...COLUMNS, ...COMPARED] : COLUMNS, ...switches.flatMap((one) => rowsOf(one, manifest))];
  return rows.map((row) => row.map((cell) => csvCell(cell)).join(","));
}
