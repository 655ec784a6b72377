import { createHash } from "node:crypto";

const HASH_DIGITS = 52;
const SWITCH_ID = /^sw100n[st][0-9a-v]{52}$/;

export function isSwitchId(text: string): boolean {
  return SWITCH_ID.test(text);
}

/** The id that NICo gives a tray, so that a switch keeps its id when a site moves over. */
export function deriveSwitchId(serialNumber: string, manufacturer: string): string {
  const hash = createHash("sha256")
    .update(`s${serialNumber}-b${manufacturer || "NVIDIA"}-cSwitch`)
    .digest("hex");
  // Base32hex fills its last digit with zero bits: 256 + 4 = 52 × 5.
  return `sw100ns${BigInt(`0x${hash}0`).toString(32).padStart(HASH_DIGITS, "0")}`;
}
