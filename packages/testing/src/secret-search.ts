/** Base64 depends on where in a longer text the value starts, and its ends on the neighbours. */
function spellings(value: string): string[] {
  const base64 = [0, 1, 2].map((shift) =>
    Buffer.from(" ".repeat(shift) + value)
      .toString("base64")
      .slice(4, -4),
  );
  const hex = Buffer.from(value).toString("hex");
  const json = JSON.stringify(value).slice(1, -1);
  const urlSafe = base64.map((text) => text.replaceAll("+", "-").replaceAll("/", "_"));
  const form = new URLSearchParams({ value }).toString().slice("value=".length);
  const escaped = [json, JSON.stringify(json).slice(1, -1), json.replaceAll("\\", "\\\\")];
  return [value, ...escaped, encodeURIComponent(value), form, hex, hex.toUpperCase(), ...base64, ...urlSafe];
}

/** The Base64 of a shorter secret would turn up by chance. */
const SHORTEST = 11;
const HEAD_BYTES = 4;

/** Gives the names of the secrets that a text holds, in any spelling. */
export type SecretSearch = (text: string | Uint8Array) => string[];

/** One pass over a text finds them all, since a fault run has thousands of passwords and hundreds of megabytes. */
export function secretSearch(secrets: Record<string, string>): SecretSearch {
  const wanted = Object.entries(secrets).flatMap(([name, secret]) => {
    if (secret.length < SHORTEST) throw new Error(`${name} is too short to be searched for`);
    return [...new Set(spellings(secret))].map((spelling) => ({ name, bytes: Buffer.from(spelling) }));
  });
  const byHead = Map.groupBy(wanted, ({ bytes }) => bytes.readInt32BE());
  return (text) => {
    const searched = Buffer.from(text);
    const found = new Set<string>();
    for (let at = 0; at + HEAD_BYTES <= searched.length; at++) {
      const candidates = byHead.get(searched.readInt32BE(at));
      if (!candidates) continue;
      for (const { name, bytes } of candidates)
        if (bytes.equals(searched.subarray(at, at + bytes.length))) found.add(name);
    }
    return [...found];
  };
}
