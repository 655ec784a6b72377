// An event as one line for a person.
import type { SiteMessage } from "@signalbox/client";
import {
  type AttentionEvent,
  type HealthEvent,
  type RackDetails,
  type RackHoldsEvent,
  rackStateLabel,
  type SwitchDetails,
  switchStateLabel,
  type VersionsEvent,
} from "@signalbox/model";

const labelsText = (labels: Record<string, string>): string =>
  Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(",");

/** Each part that has a value, after its name. */
function parts(values: Record<string, string | number | boolean | null>): string {
  const given = Object.entries(values).filter(([, value]) => value !== null && value !== "" && value !== false);
  return given.map(([name, value]) => (value === true ? name : `${name} ${value}`)).join(", ");
}

function switchDetailsText(details: SwitchDetails): string {
  return parts({
    rack: details.rack_id ?? "none",
    slot: details.slot_number,
    tray: details.tray_index,
    primary: details.is_primary,
    BMC: details.bmc_ip,
    NVOS: details.nvos_ip,
    labels: labelsText(details.labels),
    description: details.description && `"${details.description}"`,
    "found that": details.findings.map(({ message }) => message).join("; "),
  });
}

function rackDetailsText({ rack_name: name, profile_id: profile, labels, description }: RackDetails): string {
  return parts({ name, profile, labels: labelsText(labels), description: description && `"${description}"` });
}

function healthText({ alerts, alerts_omitted: omitted, leaking }: HealthEvent): string {
  const told = alerts.map(({ id, target, message }) => `${id}${target ? ` ${target}` : ""}: ${message}`);
  return [...(leaking ? ["leaking"] : []), ...told, ...(omitted ? [`${omitted} more`] : [])].join("; ") || "no alerts";
}

function attentionText({ cause, code, detail, missing_switches: missing = [] }: AttentionEvent): string {
  if (!cause) return "needs nobody";
  return `${cause} (${[code, detail, ...missing].filter(Boolean).join(", ")})`;
}

function versionsText({ versions, previous_versions: previous }: VersionsEvent): string {
  const told = Object.entries(versions).map(([component, version]) => {
    const was = Object.hasOwn(previous, component) ? previous[component] : version;
    return `${component} ${was === version ? "" : `${was} -> `}${version}`;
  });
  return told.join(", ") || "unknown";
}

function holdsText({ holds, conditions }: RackHoldsEvent): string {
  const held = holds.length > 0 ? `held by ${holds.map(({ holder }) => holder).join(", ")}` : "not held";
  return [held, ...conditions.map(({ type, message }) => `${type} (${message})`)].join("; ");
}

const line = (column: string, text: string): string => `${column.padEnd("Provisioning".length)}  ${text}`;
const causeOf = (state: object): string => ("cause" in state ? `: ${state.cause}` : "");

/** Undefined for an event that only repeats that its object has been removed. */
export function eventText({ kind, event }: SiteMessage): string | undefined {
  if ("removed" in event && event.removed) return kind.endsWith(".state") ? "removed" : undefined;
  switch (kind) {
    case "switch.state":
      return line(event.phase, switchStateLabel(event.state) + causeOf(event.state));
    case "rack.state":
      return line("rack", rackStateLabel(event.state) + causeOf(event.state));
    case "switch.conditions":
      return event.conditions
        .map(({ type, status, message }) => `${type}=${status}${message ? ` (${message})` : ""}`)
        .join(", ");
    case "switch.details":
      return line("details", switchDetailsText(event));
    case "rack.details":
      return line("details", rackDetailsText(event));
    case "switch.health":
    case "rack.health":
      return line("health", healthText(event));
    case "switch.attention":
    case "rack.attention":
    case "site.attention":
      return line("attention", attentionText(event));
    case "rack.holds":
      return line("holds", holdsText(event));
    case "switch.versions":
      return line("versions", versionsText(event));
  }
}
