// What spreadsheets do to values, and how one cell holds a list.
import { parseMac } from "@signalbox/model";
import { type Fields, refusePlaceholder } from "./entries.ts";
import { refuse } from "./problem.ts";

const FORMULA_ERROR = /^(#(NAME\?|N\/A|REF!|VALUE!|DIV\/0!|NUM!|NULL!|SPILL!|ERROR!)|Err:\d{3}|#{4,})$/;
const FREE_TEXT = /^(description|labels|the label .*)$/;
const TEXT_FORMULA = /^="([^"]*)"$/;
const SCIENTIFIC = /^\d([.,]\d+)?E\+\d+$/i;
/** Bare digits that are too few for a MAC, or end in zeros as a rounded number does. */
const MAC_AS_NUMBER = /^(\d{1,11}|[1-9]\d{9}00|\d{13,}|\d+[.,]\d+)$/;
/** With decimals or groups of thousands, or cut to a spreadsheet's fifteen digits. */
const SERIAL_AS_NUMBER = /^(\d+[.,]0+|\d{1,3}([., '\u00A0\u202F]\d{3})+([.,]\d+)?|[1-9]\d{14}0+)$/;

function refuseNumber(field: string): never {
  refuse(`${field} looks as if a spreadsheet made it a number; format the column as text and enter it again`);
}

function password(cell: string, field: string): string {
  const value = cell.trim();
  if (value !== "" && value !== cell) refuse(`${field} begins or ends with a space; if it really does, use JSON`);
  if (/\p{Cc}/u.test(value)) refuse(`${field} holds a line break or another control character`);
  if (TEXT_FORMULA.test(value)) refuse(`${field} is written as a formula; if it really reads so, use JSON`);
  return value;
}

function macs(value: string, field: string): string[] {
  const parts = value.split(/[,;|\n]/).flatMap((part) => (parseMac(part) ? [part.trim()] : part.split(/\s/)));
  const given = parts.filter((part) => part !== "");
  if (given.some((part) => MAC_AS_NUMBER.test(part))) refuseNumber(field);
  return given;
}

function labels(value: string): Fields[] {
  const terms = value.split(/[,;\n]/).filter((term) => term.trim() !== "");
  return terms.map((term) => {
    const [key = "", ...rest] = term.split("=");
    if (/[\s:]/.test(key.trim()) && rest.length === 0) refuse("labels must be written as key=value, key=value");
    return { key, value: rest.join("=").trim() };
  });
}

/** Turns a cell into the value that the same field would have in JSON. */
export function cellValue(cell: string, field: string): unknown {
  const isPassword = field.endsWith("_password");
  const value = isPassword ? password(cell, field) : cell.trim().replace(TEXT_FORMULA, "$1");
  if (FORMULA_ERROR.test(value)) refuse(`${field} holds a spreadsheet's error in place of its value`);
  if (!FREE_TEXT.test(field)) refusePlaceholder(value, field);
  if (SCIENTIFIC.test(value)) refuseNumber(field);
  if (field === "bmc_mac_address" && MAC_AS_NUMBER.test(value)) refuseNumber(field);
  if (field === "switch_serial_number" && SERIAL_AS_NUMBER.test(value)) refuseNumber(field);
  if (field === "nvos_mac_addresses") return macs(value, field);
  return field === "labels" ? labels(value) : value;
}
