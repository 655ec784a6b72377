// A table of switches or of racks, as a spreadsheet saves it.
import { parseMac } from "@signalbox/model";
import { cellValue } from "./cells.ts";
import { findTable, type Row } from "./csv-rows.ts";
import { expectedRack, expectedSwitch, type Fields, type Inventory, MAX_ENTRIES } from "./entries.ts";
import { normalise, quoted, vocabulary } from "./names.ts";
import { at, refuse } from "./problem.ts";

const COMMON_COLUMNS = {
  rack_id: ["rack"],
  description: ["metadata.description"],
  labels: ["label", "metadata.labels"],
};

const SWITCH_COLUMNS = {
  bmc_mac_address: ["bmc_mac"],
  bmc_username: ["bmc_user"],
  bmc_password: ["bmc_pass"],
  switch_serial_number: ["serial_number", "switch_serial", "serial", "serial_no", "s/n"],
  nvos_mac_addresses: ["nvos_mac_address", "nvos_mac", "nvos_macs", "nvos_interfaces"],
  nvos_username: ["nvos_user"],
  nvos_password: ["nvos_pass"],
  bmc_ip_address: ["bmc_ip"],
  nvos_ip_address: ["nvos_ip"],
  bmc_retain_credentials: ["retain_credentials"],
  name: ["switch_name", "metadata.name"],
  ...COMMON_COLUMNS,
};

export const RACK_COLUMNS = {
  rack_profile_id: ["rack_profile", "profile"],
  name: ["rack_name", "metadata.name"],
  ...COMMON_COLUMNS,
};

/** The names in NetBox and its like. Such a column counts only if no other is the field's, and the first name wins. */
const FOREIGN_COLUMNS = {
  name: ["hostname", "device_name"],
  bmc_mac_address: ["oob_mac", "oob_mac_address"],
  bmc_ip_address: ["oob_ip", "oob_ip_address", "out_of_band_ip"],
  nvos_ip_address: ["primary_ip", "primary_ip_address", "primary_ipv4", "primary_ip4", "primary_ipv6", "primary_ip6"],
};
/** NetBox's tables have these for the primary address. Without `OOB IP` beside them, they could as well be the BMC's. */
const BESIDE_OOB_IP = ["ip_address", "ipv4_address", "ipv6_address"];

const SWITCH = vocabulary(SWITCH_COLUMNS);
const RACK = vocabulary(RACK_COLUMNS);
const REQUIRED = ["bmc_mac_address", "bmc_username", "bmc_password", "switch_serial_number", "nvos_mac_addresses"];
const LABEL_COLUMN = /^labels?\s*[:.]\s*(.+)$/i;
const NO_HEADER = `found no header; a table of switches needs ${REQUIRED.join(", ")}, and one of racks rack_id, rack_profile_id`;

interface Column {
  heading: string;
  field?: string;
  /** The key of the label that the column holds. */
  label?: string;
}

interface Header {
  isSwitches: boolean;
  columns: Column[];
  /** Up to the last heading. A spreadsheet may add thousands of empty cells, and no row should pay for them. */
  width: number;
}

/** The headings, with each foreign one that counts replaced by its field. */
function inOurWords(headings: string[]): string[] {
  const written = headings.map(normalise);
  const find = (names: string[]): number | undefined =>
    names.map((name) => written.indexOf(normalise(name))).find((index) => index >= 0);
  const hasOobIp = find(FOREIGN_COLUMNS.bmc_ip_address) !== undefined;
  const ours = [...headings];
  for (const [field, names] of Object.entries(FOREIGN_COLUMNS)) {
    const index = find(field === "nvos_ip_address" && hasOobIp ? [...names, ...BESIDE_OOB_IP] : names);
    if (index !== undefined && !headings.some((heading) => SWITCH.fieldOf(heading) === field)) ours[index] = field;
  }
  return ours;
}

/** Letter case counts in a label's key, but a heading that is all in capitals says nothing of it. */
function labelKey(heading: string, warn: (message: string) => void): string | undefined {
  const written = LABEL_COLUMN.exec(heading)?.[1];
  if (written === undefined || written === written.toLowerCase()) return written;
  const key = heading === heading.toUpperCase() ? written.toLowerCase() : written;
  const other = key === written ? written.toLowerCase() : written;
  warn(`the column ${quoted(heading)} sets the label ${quoted(key)}, and not ${quoted(other)}`);
  return key;
}

function readHeader(cells: string[], warn: (message: string) => void): Header {
  const headings = cells.map((cell) => cell.trim());
  const labels = headings.map((heading) => labelKey(heading, warn));
  const isSwitches = headings.some((heading) => SWITCH.fieldOf(heading) && !RACK.fieldOf(heading));
  const names = headings.map((heading, index) => (labels[index] ? "" : heading));
  const fields = isSwitches ? SWITCH.match(inOurWords(names), "column") : RACK.match(names, "column");
  const absent = (isSwitches ? REQUIRED : ["rack_id", "rack_profile_id"]).find((field) => !fields.includes(field));
  if (absent) refuse(`the column ${absent} is missing`);
  const columns = headings.map((heading, index) => ({ heading, field: fields[index], label: labels[index] }));
  return { isSwitches, columns, width: headings.findLastIndex((heading) => heading !== "") + 1 };
}

/** A row of another length than the header has lost or gained a separator, and its values may have slipped. */
function checkLength(cells: string[], { columns, width }: Header): void {
  const isLong = cells.slice(columns.length).some((cell) => cell.trim() !== "");
  const isShort = cells.length < width;
  if (!isLong && !isShort) return;
  if (cells.length === 1) refuse("this row has one cell, and not the header's separator; begin a remark with #");
  const advice = isLong ? "put quotes around a value that holds the separator" : "leave a cell empty, not out";
  refuse(`the header has ${columns.length} cells and this row ${cells.length}; ${advice}`);
}

function rowFields(cells: string[], header: Header, ignore: (column: string) => void): Fields {
  checkLength(cells, header);
  const fields: Fields = {};
  const labels: Fields[] = [];
  for (const [index, { heading, field, label }] of header.columns.slice(0, cells.length).entries()) {
    const cell = cells[index] ?? "";
    if (cell.trim() === "") continue;
    if (field) fields[field] = cellValue(cell, field);
    else if (label) labels.push({ key: label, value: cellValue(cell, `the label ${quoted(label)}`) });
    else ignore(heading ? `the unknown column ${quoted(heading)}` : `column ${index + 1}, which has no heading,`);
  }
  return { ...fields, labels: [...((fields.labels ?? []) as Fields[]), ...labels] };
}

const isComment = ({ cells: [first, ...rest] }: Row): boolean =>
  Boolean(first?.startsWith("#")) && rest.join("") === "";

/** A spreadsheet drops a number's leading zeros. The only sign of that is a serial that is shorter than the others. */
function shortSerial({ switches }: Inventory): string | undefined {
  const numeric = switches.flatMap(({ origin, switch: entry }) => {
    const serial = entry?.switchSerialNumber ?? "";
    return /^[1-9]\d*$/.test(serial) ? { origin, digits: serial.length } : [];
  });
  const most = numeric.reduce((longest, { digits }) => Math.max(longest, digits), 0);
  return numeric.find(({ digits }) => digits < most)?.origin;
}

export function readCsv(file: string, text: string): Inventory {
  const inventory: Inventory = { switches: [], racks: [], warnings: new Set() };
  const isHeading = (cell: string): boolean => Boolean(SWITCH.fieldOf(cell) ?? RACK.fieldOf(cell));
  const warn = (message: string): void => void inventory.warnings.add(`${file}: ${message}`);
  const ignore = (column: string): void => warn(`${column} is ignored`);

  return at(file, () => {
    const { header, above, eachRow } = findTable(text, isHeading) ?? refuse(NO_HEADER);
    const stray = above.find(({ cells }) => cells.some((cell) => /\D/.test(cell) && parseMac(cell)));
    if (stray) refuse(`line ${stray.line}: a switch stands above the header, which is in line ${header.line}`);
    const layout = at(`line ${header.line}`, () => readHeader(header.cells, warn));
    const { isSwitches, columns } = layout;
    const repeatsHeader = ({ cells }: Row): boolean => columns.every(({ heading }, i) => heading === cells[i]?.trim());

    eachRow((row) => {
      if (isComment(row) || repeatsHeader(row)) return;
      const origin = `${file}: line ${row.line}`;
      at(`line ${row.line}`, () => {
        const fields = rowFields(row.cells, layout, ignore);
        const entries = isSwitches
          ? inventory.switches.push({ origin, switch: expectedSwitch(fields) })
          : inventory.racks.push({ origin, rack: expectedRack(fields) });
        if (entries > MAX_ENTRIES) refuse(`more than the limit of ${MAX_ENTRIES} entries`);
      });
    });
    const suspect = shortSerial(inventory);
    if (suspect) inventory.warnings.add(`${suspect}: the serial is shorter than others; has it lost leading zeros?`);
    return inventory;
  });
}
