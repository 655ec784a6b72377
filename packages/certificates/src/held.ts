// One file of CAs, or one certificate with its key: what is in use, and whether what is on disk may take its place.
import type { X509Certificate } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { errorMessage } from "@signalbox/model";
import { certificatesIn, chainIn, type PemFile } from "./pem.ts";
import { type Origin, type Reported, say } from "./report.ts";
import { bundleValidity, chainValidity, lapseOf, type Validity } from "./validity.ts";

/** A file's content, or the code of the error that reading it gave. */
export type Reading = Buffer | string;

/** The uses for which a process listens. In any other, its own certificate is a client's. */
const SERVING_USES = ["api", "console"];

interface Loaded {
  certificates: X509Certificate[];
  contents: Buffer[];
  validity(): Validity;
}

export interface Held extends Reported {
  paths: string[];
  contents(): Buffer[];
  /** A sentence, if the one in use does not hold now. */
  lapse(): string | undefined;
  /** Takes a new reading of the files, and says whether it replaced what was in use. */
  offer(readings: Reading[]): boolean;
}

export function load(paths: string[], readings: Reading[]): Loaded {
  const files = paths.map((path, index): PemFile => {
    const content = readings[index] as Reading;
    if (typeof content === "string") throw new Error(`cannot read ${path} (${content})`);
    return { path, content };
  });
  const [first, key] = files as [PemFile, PemFile?];
  const certificates: X509Certificate[] = key ? chainIn(first, key) : certificatesIn(first);
  return {
    certificates,
    contents: files.map(({ content }) => content),
    validity: () => (key ? chainValidity : bundleValidity)(certificates),
  };
}

/**
 * `paths` is a file of CAs, or a certificate's and its key's. This throws if they are damaged. An expired one is held all
 * the same, since a service that runs can raise the alert, do its other work, and take up the renewal.
 */
export function hold(use: string, paths: string[], first: Reading[]): Held {
  const origin: Origin = { use, source: paths[0] as string };
  let inUse = load(paths, first);
  let previous = first;
  let refusal: string | undefined;
  let toldLapse: string | undefined;

  function lapseIn({ validity }: Loaded): string | undefined {
    const lapse = lapseOf(validity());
    return lapse && `the certificate in ${origin.source} ${lapse}`;
  }

  function tellLapse(): void {
    const lapse = lapseIn(inUse);
    if (lapse && lapse !== toldLapse) say("error", origin, `${lapse}, and is the one in use; replace the file`);
    toldLapse = lapse;
  }

  /** Returns why it did not. */
  function takeUp(readings: Reading[]): string | undefined {
    try {
      const candidate = load(paths, readings);
      const lapse = lapseIn(candidate);
      if (lapse) return lapse;
      inUse = candidate;
    } catch (error) {
      return errorMessage(error);
    }
    say("info", origin, `reloaded ${origin.source}, which is valid until ${inUse.validity().to.toISOString()}`);
    return undefined;
  }

  tellLapse();
  return {
    origin,
    paths,
    contents: () => inUse.contents,
    validity: () => inUse.validity(),
    inUse: () =>
      inUse.certificates.map((certificate, index) => {
        const isOwn = paths.length > 1 && index === 0;
        return { origin, certificate, kind: isOwn ? (SERVING_USES.includes(use) ? "server" : "client") : "ca" };
      }),
    isRefused: () => refusal !== undefined,
    lapse: () => lapseIn(inUse),
    offer(readings) {
      const before = inUse;
      // Files are judged once they read the same twice, since a writer may be between two files, or two CAs of one.
      if (isDeepStrictEqual(readings, previous)) {
        const cause = isDeepStrictEqual(readings, inUse.contents) ? undefined : takeUp(readings);
        if (cause && cause !== refusal) say("warn", origin, `${cause}; keeping the certificates in use`);
        refusal = cause;
      }
      previous = readings;
      tellLapse();
      return inUse !== before;
    },
  };
}
