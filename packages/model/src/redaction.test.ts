import * as fc from "fast-check";
import { expect, test } from "vitest";
import { foreignText, IN_ADDRESSES } from "./redaction.ts";
import { printOf, recogniserOf } from "./token-print.ts";

const byPrint = (token) => recogniserOf(printOf(token));
const encoded = (encoding) => (text) => Buffer.from(text).toString(encoding);
const json = (text) => JSON.stringify(text).slice(1, -1);
const unicodeEscape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

const ENCODERS = {
  base64: encoded("base64"),
  base64url: encoded("base64url"),
  unpadded: (text) => encoded("base64")(text).replaceAll("=", ""),
  mime: (text) => encoded("base64")(text).replace(/.{76}(?=.)/g, "$&\r\n"),
  hex: encoded("hex"),
  upperHex: (text) => encoded("hex")(text).toUpperCase(),
  json,
  asciiJson: (text) => json(text).replace(/[^ -~]|[<>&]/g, unicodeEscape),
  slashedJson: (text) => json(text).replaceAll("/", "\\/"),
  percent: encodeURIComponent,
  lowerPercent: (text) => encodeURI(text).replace(/%../g, (one) => one.toLowerCase()),
};
const anEncoder = fc.constantFrom(...Object.keys(ENCODERS));
const aSecret = fc.oneof(
  ...["grapheme-ascii", "binary"].map((unit) => fc.string({ unit, minLength: 8, maxLength: 80 })),
);
const RUNS = { seed: 17, numRuns: 500 };

test("a secret goes whole, through up to two layers of any encoding", async () => {
  const property = fc.property(
    aSecret,
    fc.array(anEncoder, { maxLength: 2 }),
    fc.boolean(),
    (secret, names, isPrint) => {
      const echo = names.reduce((text, name) => ENCODERS[name](text), secret);
      const clean = foreignText(`§${echo}§ was refused`, [isPrint ? byPrint(secret) : secret]);
      expect(clean).toMatch(/^§\[redacted]§ was refused$/);
    },
  );
  await fc.assert(property, RUNS);
});

test("a secret goes at any alignment within a longer run, and whatever stands before the run", async () => {
  const aRun = fc.constantFrom("base64", "base64url", "unpadded", "hex", "upperHex");
  const glued = fc.stringMatching(/^[a-f]{0,3}$/);
  const property = fc.property(aSecret, aRun, fc.string(), fc.string(), glued, (secret, name, before, after, word) => {
    expect(foreignText(`Basic ${word}${ENCODERS[name](before + secret + after)}.`, [secret])).toBe("Basic [redacted].");
  });
  await fc.assert(property, RUNS);
});

test.each([" ", ":", "-", ", ", ", 0x", "\\x"])("a secret goes in hex whose bytes are set apart by '%s'", (gap) => {
  const echo = ENCODERS.hex("root:Correct-horse-90").match(/../g).join(gap);
  expect(foreignText(`got [${echo}] instead`, ["Correct-horse-90"])).toBe("got [[redacted]] instead");
  expect(foreignText(`got [${echo}] instead`, ["another-secret"])).toContain(echo);
});

test("no start of a secret is left where a text is cut", async () => {
  const property = fc.property(aSecret, anEncoder, fc.integer({ min: 1, max: 40 }), (secret, name, room) => {
    const echo = ENCODERS[name](secret);
    expect(foreignText("§".repeat(2000 - room) + echo, [secret]).replace(/^§+|…$/g, "")).toBe(
      "[redacted]".slice(0, room),
    );
    // Another secret shrinks this text, so that the end of what is searched comes into view.
    const filler = "§".repeat(8000 - room);
    expect(foreignText(`${filler}${echo}${"¶".repeat(50)}`, [secret, /(\xc2\xa7)+/g])).toMatch(/^(\[redacted]){2}¶*…$/);
  });
  await fc.assert(property, { ...RUNS, numRuns: 100 });
});

test("a text without the secret is left as it is", async () => {
  const property = fc.property(aSecret, fc.string({ unit: "grapheme", maxLength: 200 }), (secret, text) => {
    fc.pre(!text.includes(secret));
    expect(foreignText(text, [secret])).toBe(foreignText(text));
  });
  await fc.assert(property, RUNS);
});

const MESSAGE = "the administrator's job 3f9a1c0b5d7e2468 at /redfish/v1/AccountService has failed: unauthorised";

test.for(["", " ", "e", "1", "ed", "3f", "the.", "fail", "admin"])(
  "the short secret %j shreds no message",
  (secret) => {
    expect(foreignText(MESSAGE, [secret])).toBe(MESSAGE);
  },
);

const LONG = `eyJ${"0123456789".repeat(9)}`;

test.for([
  [
    "a short secret that stands alone",
    ["admin"],
    "pw=admin, Basic cm9vdDphZG1pbg==",
    "pw=[redacted], Basic [redacted]",
  ],
  ["secrets that overlap", ["secret-one", "one-more", "secret"], "a secret-one-more b", "a [redacted] b"],
  ["a secret in a form", ["a b+c/d&e"], "p=a+b%2Bc%2Fd%26e&q", "p=[redacted]&q"],
  ["a token, each time", [byPrint("t0ken")], "t0ken: Bearer t0ken", "[redacted]: Bearer [redacted]"],
  ["a token that was cut short", [byPrint(LONG)], `401 for ${LONG.slice(0, 40)}…`, "401 for [redacted]"],
  ["an address's login", IN_ADDRESSES, "GET https://me:pw@files/a.bin: 401", "GET https://[redacted]@files/a.bin: 401"],
  ["an address's query", IN_ADDRESSES, "(https://files/a?sig=abc) is gone", "(https://files/a?[redacted]) is gone"],
  ["nothing of a plain address", IN_ADDRESSES, "is http://files/a.bin there? no", "is http://files/a.bin there? no"],
])("a text loses %s", ([, secrets, text, wanted]) => {
  expect(foreignText(text, secrets)).toBe(wanted);
});

test.for(["a", "%25", "\\\\", "://", "QUFB\n"])(
  "an endless answer of %j is read no further than a long one",
  (unit) => {
    const secrets = ["a".repeat(15).concat("b"), byPrint("a-long-token"), ...IN_ADDRESSES];
    const startedAt = process.threadCpuUsage();
    expect(foreignText(unit.repeat(2 ** 24), secrets)).toBe(foreignText(unit.repeat(2 ** 14), secrets));
    expect(process.threadCpuUsage(startedAt).user).toBeLessThan(5e6);
  },
);

test("a secret is also taken out where it is quoted in an address or in JSON", () => {
  expect(foreignText('a%22b%2Fc and "a\\"b/c"', ['a"b/c'])).toBe('[redacted] and "[redacted]"');
});

test("foreign text loses secrets, control characters and broken pairs", () => {
  expect(foreignText("login hunter2\r\n\0failed \uD83D", ["", "hunter2"])).toBe("login [redacted] failed \uFFFD");
});

test("foreign text is cut after the secrets have gone, so that no half of one is left", () => {
  expect(foreignText(`${"x".repeat(1996)}hunter2`, ["hunter2"])).toBe(`${"x".repeat(1996)}[red…`);
});
