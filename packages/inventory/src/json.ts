// NICo's expected_switches and expected_racks files.
import { expectedRack, expectedSwitch, type Fields, type Inventory } from "./entries.ts";
import { type JsonObject, parseJson } from "./json-text.ts";
import { quoted, type Vocabulary, vocabulary } from "./names.ts";
import { at, refuse } from "./problem.ts";

const MAX_UNKNOWN_KEYS = 1000;

const keys = (...names: string[]): Vocabulary => vocabulary(Object.fromEntries(names.map((name) => [name, []])));

const TOP = keys("expected_switches", "expected_switches_count", "expected_racks", "expected_racks_count");
const SWITCH = keys(
  "bmc_mac_address",
  "bmc_username",
  "bmc_password",
  "switch_serial_number",
  "nvos_interfaces",
  "nvos_mac_addresses",
  "nvos_username",
  "nvos_password",
  "rack_id",
  "bmc_ip_address",
  "nvos_ip_address",
  "bmc_retain_credentials",
  "metadata",
);
const RACK = keys("rack_id", "rack_profile_id", "metadata");
const PORT = keys("mac_address", "is_primary");
const METADATA = keys("name", "description", "labels");
const LABEL = keys("key", "value");

function listOf(value: unknown, what: string): unknown[] {
  return Array.isArray(value ?? []) ? ((value ?? []) as unknown[]) : refuse(`${what} must be a list, in [ ]`);
}

export function readJson(file: string, text: string): Inventory {
  const warnings = new Set<string>();

  function fieldsOf(value: unknown, known: Vocabulary, what: string): Fields {
    if (!(value instanceof Map)) refuse(`${what} must be an object, in { }`);
    const entries = [...(value as JsonObject)];
    const matched = known.match([...value.keys()], "key");
    const fields: Fields = {};
    for (const [index, [key, content]] of entries.entries()) {
      const field = matched[index];
      if (field) fields[field] = content;
      else warnings.add(`${file}: the unknown key ${quoted(key)} is ignored`);
      if (warnings.size > MAX_UNKNOWN_KEYS) refuse(`the file has more than ${MAX_UNKNOWN_KEYS} different unknown keys`);
    }
    return fields;
  }

  function withMetadata(fields: Fields): Fields {
    const metadata = fieldsOf(fields.metadata ?? new Map(), METADATA, "metadata");
    const labels =
      metadata.labels instanceof Map
        ? [...metadata.labels].map(([key, value]) => ({ key, value }))
        : listOf(metadata.labels, "labels").map((label) => fieldsOf(label, LABEL, "a label"));
    return { ...fields, ...metadata, labels };
  }

  function switchFields(entry: unknown): Fields {
    const fields = withMetadata(fieldsOf(entry, SWITCH, "a switch"));
    const ports = listOf(fields.nvos_interfaces, "nvos_interfaces");
    fields.nvos_interfaces = ports.map((port) => fieldsOf(port, PORT, "each of nvos_interfaces"));
    fields.nvos_mac_addresses = listOf(fields.nvos_mac_addresses, "nvos_mac_addresses");
    return fields;
  }

  const top = at(file, () => {
    const document = parseJson(text);
    const fields = document instanceof Map ? fieldsOf(document, TOP, "the file") : {};
    const isInventory = "expected_switches" in fields || "expected_racks" in fields;
    return isInventory ? fields : refuse('expected {"expected_switches": [...]} or {"expected_racks": [...]}');
  });

  function entries<Parsed>(key: string, noun: string, read: (entry: unknown, origin: string) => Parsed): Parsed[] {
    const listed = at(file, () => listOf(top[key], key));
    const stated = top[`${key}_count`] ?? listed.length;
    if (typeof stated !== "number") refuse(`${file}: ${key}_count must be a number`);
    if (stated !== listed.length) refuse(`${file}: ${key}_count is ${stated}, but the list has ${listed.length}`);
    const hasBoth = "expected_switches" in top && "expected_racks" in top;
    return listed.map((entry, index) => {
      const origin = `${file}: ${hasBoth ? `${noun} ` : ""}entry ${index + 1}`;
      return at(origin, () => read(entry, origin));
    });
  }

  return {
    switches: entries("expected_switches", "switch", (entry, origin) => ({
      origin,
      switch: expectedSwitch(switchFields(entry)),
    })),
    racks: entries("expected_racks", "rack", (entry, origin) => ({
      origin,
      rack: expectedRack(withMetadata(fieldsOf(entry, RACK, "a rack"))),
    })),
    warnings,
  };
}
