// What NICo's rule (W07) and the devices' own ask of a password, and how one is made.
import { randomInt } from "node:crypto";
import type { PasswordFamily } from "./rotation.ts";

export const NVOS_FACTORY_LOGIN = { username: "admin", password: "admin" } as const;

type Rule = [isMet: (password: string) => boolean, demand: string];

const LENGTH = 16;

const COMMON: Rule[] = [
  [(password) => password.length >= LENGTH, `have ${LENGTH} characters or more`],
  // RMS types it at a prompt, and HTTP Basic has no agreed encoding for anything else.
  [(password) => /^[ -~]*$/.test(password), "have only printable ASCII characters"],
  [(password) => /[A-Z]/.test(password), "have a capital letter"],
  [(password) => /[a-z]/.test(password), "have a small letter"],
  [(password) => /\d/.test(password), "have a digit"],
];

const RULES: Record<PasswordFamily, Rule[]> = {
  nvos: [
    ...COMMON,
    [(password) => /[^A-Za-z\d "\\]/.test(password), "have a punctuation mark"],
    [(password) => !password.toLowerCase().includes(NVOS_FACTORY_LOGIN.username), "not contain the user's name"],
  ],
  bmc: [
    ...COMMON,
    [(password) => /[^A-Za-z\d ]/.test(password), "have a punctuation mark"],
    [(password) => password.length <= 64, "have at most 64 characters"],
  ],
};

/** Undefined for a password that meets the rules. It never quotes the password. */
export function whyWeak(family: PasswordFamily, password: string): string | undefined {
  const unmet = RULES[family].flatMap(([isMet, demand]) => (isMet(password) ? [] : demand));
  return unmet.length > 0 ? `must ${unmet.join(", and ")}` : undefined;
}

export function whyWeakForNvos(password: string): string | undefined {
  return whyWeak("nvos", password);
}

/** No two look alike on a console, and the marks are those of NICo's that no shell expands. */
const CHARACTERS = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789%@_";

/** It suits both families. */
export function generatePassword(length: number = LENGTH): string {
  const password = Array.from({ length }, () => CHARACTERS[randomInt(CHARACTERS.length)]).join("");
  return whyWeak("nvos", password) ? generatePassword(length) : password;
}
