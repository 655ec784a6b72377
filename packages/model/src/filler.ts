// What devices and people write where they have no value.

const PLACEHOLDER =
  /^(n\/?a|none|null|unknown|tbd|not (available|specified|applicable|set)|to be filled.*|default string|[\w ]*serial ?number|\$\w+)$/i;
/** What a blank or erased EEPROM reads as, and what is typed to get past a required field. */
const BLANK = /^((0x)?0*|(0x)?f{4,}|x+|(\d)\4{7,}|0?1234567890?|[\u00FF\uFFFD]+)$/i;
const PUNCTUATION = /[\s\p{P}\p{Cc}]/gu;

/** Words that stand in for a value of any kind. */
export function isPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text.trim());
}

/** Whether a serial number, model or part number names nothing. Many trays may have the same filler. */
export function isFiller(identifier: string): boolean {
  return isPlaceholder(identifier) || BLANK.test(identifier.replace(PUNCTUATION, ""));
}

/** Whether a MAC, as `parseMac` gives it, is all zeros or the broadcast address. */
export function isFillerMac(mac: string): boolean {
  return /^([0:]+|[F:]+)$/.test(mac);
}
