import { expect, test } from "vitest";
import { secretSearch } from "./secret-search.ts";

const SECRETS = { quoted: 'Bmc/7fQ2 "x9&Lm4z', marks: "Nvos+3kT8?w1=Rb6y", shortest: "one-for-all" };
const search = secretSearch(SECRETS);

test.for(Object.entries(SECRETS))(
  "the search finds the secret %s in every encoding, and no other",
  ([name, secret]) => {
    for (const text of ["", "a:", "ab:", "abc:"].flatMap((before) => [before + secret, `${before}${secret} after`])) {
      const encoded = ["base64", "base64url", "hex"].map((encoding) => Buffer.from(text).toString(encoding));
      for (const holding of [text, Buffer.from(text), JSON.stringify({ text }), encodeURIComponent(text), ...encoded])
        expect(search(holding), String(holding)).toEqual([name]);
    }
    expect(search(`${secret.slice(0, -1)} [redacted]`)).toEqual([]);
  },
);

test("a secret that would be found by chance is refused", () => {
  expect(() => secretSearch({ factory: "admin" })).toThrow("factory is too short");
});
