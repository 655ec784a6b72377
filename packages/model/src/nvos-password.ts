// What NVOS's default rules and NICo's ask of a password for the account `admin` (X42).

export const NVOS_FACTORY_LOGIN = { username: "admin", password: "admin" } as const;

const RULES: [isMet: (password: string) => boolean, demand: string][] = [
  [(password) => password.length >= 16, "have 16 characters or more"],
  // RMS types it at a prompt.
  [(password) => /^[ -~]*$/.test(password), "have only printable ASCII characters"],
  [(password) => /[A-Z]/.test(password), "have a capital letter"],
  [(password) => /[a-z]/.test(password), "have a small letter"],
  [(password) => /\d/.test(password), "have a digit"],
  [(password) => /[^A-Za-z\d "\\]/.test(password), "have a punctuation mark"],
  [(password) => !password.toLowerCase().includes(NVOS_FACTORY_LOGIN.username), "not contain the user's name"],
];

/** Undefined for a password that meets the rules. It never quotes the password. */
export function whyWeakForNvos(password: string): string | undefined {
  const unmet = RULES.flatMap(([isMet, demand]) => (isMet(password) ? [] : demand));
  return unmet.length > 0 ? `must ${unmet.join(", and ")}` : undefined;
}
