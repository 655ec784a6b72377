// Takes secrets out of what a device or a server says.
//
// The text is decoded, and the secrets are looked for in each decoding. Listing a secret's spellings instead would
// miss some, since every library escapes different characters, and would not work for a token that is known only by
// its digest. All strings here hold UTF-8 bytes, one to a character, because that is what the encodings stand for.

export const REDACTED = "[redacted]";

/** Finds a secret whose text is not at hand. */
export interface Recogniser {
  length: number;
  startsAt(bytes: string, at: number): boolean;
}

/** A pattern needs the flag `g`. */
export type Secret = string | Recogniser | RegExp;

/** The login and the query of any address, since those of a download can be signed. */
export const IN_ADDRESSES: readonly Secret[] = [/(?<=:\/\/)[!-.0-~]+(?=@)/g, /(?<=:\/\/[!->@-~]+\?)[!#-&(*-~]+/g];

const MAX_FOREIGN_TEXT = 2000;
/** More than is kept, since long secrets leave room for what follows them. It bounds the cost of an endless answer. */
const MAX_SEARCHED = 4 * MAX_FOREIGN_TEXT;
/** A shorter secret may be part of an ordinary word, so it counts only where it stands alone. */
const SHORTEST_INSIDE_WORDS = 6;
/** A shorter secret would turn up by chance when ordinary words are read as Base64. */
const SHORTEST_IN_NOISE = 4;
/** Such as Base64 within JSON, or a JSON body in Base64. */
const LAYERS = 2;
/** Two layers of escapes make a secret at most this many times longer. */
const GROWTH = 18;
/** A pattern's match is taken to be no longer. */
const PATTERN_BYTES = 256;

type Span = [start: number, end: number];

interface Decoding {
  text: string;
  /** For each character, the part of the original that it came from. */
  origins: Span[];
  /** Whether ordinary words may have been decoded into random bytes. */
  isNoisy: boolean;
}

interface Encoding {
  pattern: RegExp;
  decode(match: string): string;
  isNoisy?: boolean;
}

const bytesOf = (text: string): string => Buffer.from(text).toString("latin1");

/** A run may begin with other text, so it is read from each offset at which a group could start. */
function fromEachOffset(run: string, encoding: "base64" | "hex", offsets: number[]): string {
  return offsets.map((offset) => Buffer.from(run.slice(offset), encoding).toString("latin1")).join("\0");
}

const ENCODINGS: Encoding[] = [
  {
    pattern: /\\u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}|\\u[\da-fA-F]{4}|\\["\\/bfnrt]/g,
    decode: (match) => bytesOf(JSON.parse(`"${match}"`)),
  },
  { pattern: /%[\da-f]{2}/gi, decode: (match) => String.fromCharCode(Number.parseInt(match.slice(1), 16)) },
  {
    // MIME and PEM break their lines at 76 and 64 characters.
    pattern: /(?:[\w+/-]{64,}\r?\n)+[\w+/-]*={0,2}|[\w+/-]{6,}={0,2}/g,
    decode: (run) => fromEachOffset(run.replace(/\s/g, ""), "base64", [0, 1, 2, 3]),
    isNoisy: true,
  },
  { pattern: /[\da-f]{8,}/gi, decode: (run) => fromEachOffset(run, "hex", [0, 1]), isNoisy: true },
  {
    // Hex with its bytes set apart, as in `70 61`, `70:61`, `0x70, 0x61` and `\x70\x61`.
    pattern: /(?:[\da-f]{2}(?:,? ?0x|, ?|[ :-]|\\x)){3,}[\da-f]{2}/gi,
    decode: (run) => fromEachOffset(run.replace(/0x|[^\da-f]/gi, ""), "hex", [0]),
    isNoisy: true,
  },
];

function originOf({ origins }: Decoding, [start, end]: Span): Span {
  return [(origins[start] as Span)[0], (origins[Math.min(end, origins.length) - 1] as Span)[1]];
}

/** Undefined if nothing in the text is so encoded. */
function decoded(from: Decoding, { pattern, decode, isNoisy = false }: Encoding): Decoding | undefined {
  const origins: Span[] = [];
  let read = 0;
  const keepUntil = (end: number): void => {
    while (read < end) origins.push(from.origins[read++] as Span);
  };
  const text = from.text.replace(pattern, (match, start: number) => {
    keepUntil(start);
    read += match.length;
    const [plain, origin] = [decode(match), originOf(from, [start, read])];
    for (let count = 0; count < plain.length; count++) origins.push(origin);
    return plain;
  });
  if (read === 0) return undefined;
  keepUntil(from.text.length);
  return { text, origins, isNoisy: from.isNoisy || isNoisy };
}

function decodingsOf(from: Decoding, layers: number): Decoding[] {
  if (layers === 0) return [from];
  const inner = ENCODINGS.flatMap((encoding) => decoded(from, encoding) ?? []);
  return [from, ...inner.flatMap((one) => decodingsOf(one, layers - 1))];
}

function nextStart(text: string, secret: string | Recogniser, from: number): number {
  if (typeof secret === "string") return text.indexOf(secret, from);
  for (let at = from; at < text.length; at++) if (secret.startsAt(text, at)) return at;
  return -1;
}

function* occurrences({ text, isNoisy }: Decoding, secret: Secret): Generator<Span> {
  if (secret instanceof RegExp) {
    for (const { index, 0: match } of text.matchAll(secret)) yield [index, index + match.length];
    return;
  }
  const { length } = secret;
  if (length < (isNoisy ? SHORTEST_IN_NOISE : 1)) return;
  for (let at = nextStart(text, secret, 0); at >= 0; ) {
    const isFound = length >= SHORTEST_INSIDE_WORDS || !/[a-z\d]/i.test(text.charAt(at - 1) + text.charAt(at + length));
    if (isFound) yield [at, at + length];
    at = nextStart(text, secret, at + (isFound ? length : 1));
  }
}

/**
 * The first `limit` characters of a text, without the secrets. One that reaches past the limit goes too. A run of
 * Base64 or hex that holds a secret goes whole.
 */
function redact(text: string, secrets: readonly Secret[], limit: number): string {
  if (secrets.length === 0 || text === "") return text.slice(0, limit);
  // A form writes a space as a plus.
  const spelt = secrets.flatMap((one): Secret[] => (typeof one === "string" ? [one, one.replaceAll(" ", "+")] : [one]));
  const wanted = [...new Set(spelt)].map((one) => (typeof one === "string" ? bytesOf(one) : one));
  const longest = wanted.reduce((most, one) => Math.max(most, one instanceof RegExp ? PATTERN_BYTES : one.length), 0);
  const bytes = bytesOf(text.slice(0, limit + GROWTH * longest));
  const origins = Array.from(bytes, (_, at): Span => [at, at + 1]);

  const spans = decodingsOf({ text: bytes, origins, isNoisy: false }, LAYERS).flatMap((decoding) =>
    wanted.flatMap((secret) => Array.from(occurrences(decoding, secret), (span) => originOf(decoding, span))),
  );
  const last = Buffer.byteLength(text.slice(0, limit));
  let [clean, read] = ["", 0];
  for (const [start, end] of spans.filter(([at]) => at < last).sort(([a], [b]) => a - b)) {
    if (start >= read) clean += bytes.slice(read, start) + REDACTED;
    read = Math.max(read, end);
  }
  return Buffer.from(clean + bytes.slice(read, last), "latin1").toString();
}

/**
 * Makes a device's or a backend's words fit to store: bounded, free of the given secrets, and valid in PostgreSQL.
 * Give it the words uncut, or the first half of a secret may stay.
 */
export function foreignText(text: string, secrets: readonly Secret[] = []): string {
  const clean = redact(text, secrets, MAX_SEARCHED);
  const isCut = clean.length > MAX_FOREIGN_TEXT || text.length > MAX_SEARCHED;
  const short = isCut ? `${clean.slice(0, MAX_FOREIGN_TEXT)}…` : clean;
  return short.replace(/\p{Cc}+/gu, " ").toWellFormed();
}
