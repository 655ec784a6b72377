// The site's CA. While it is being replaced, the new one waits in a folder of its own, beside a note of how far that has come.
import { type Authority, certifyAuthority, newKey } from "./certificates.ts";
import { CA_STEPS, type CaStep } from "./layout.ts";
import type { SecretsFolder } from "./secrets-folder.ts";

export const CURRENT_CA = "authority";
export const NEXT_CA = "authority/next-ca";
export const CA_STEP_FILE = `${NEXT_CA}/step`;

export interface Authorities {
  current: Authority;
  /** `step` is the last that was begun. */
  rotation?: { next: Authority; step: CaStep };
  /** The one that signs new certificates. */
  issuer: Authority;
  /** What a new `ca.crt` holds. */
  trusted: string;
}

async function authorityIn(folder: SecretsFolder, at: string): Promise<Authority | undefined> {
  const [cert, key] = [await folder.read(`${at}/ca.crt`), await folder.read(`${at}/ca.key`)];
  return cert && key ? { cert, key } : undefined;
}

export async function readAuthorities(folder: SecretsFolder): Promise<Authorities | undefined> {
  const [current, next] = [await authorityIn(folder, CURRENT_CA), await authorityIn(folder, NEXT_CA)];
  if (!current) return undefined;
  if (!next) return { current, issuer: current, trusted: current.cert };
  const noted = (await folder.read(CA_STEP_FILE))?.trim();
  const step = CA_STEPS.find((one) => one === noted) ?? "trust";
  return {
    current,
    rotation: { next, step },
    issuer: step === "trust" ? current : next,
    trusted: step === "drop" ? next.cert : current.cert + next.cert,
  };
}

export async function keepAuthority(folder: SecretsFolder): Promise<Authorities> {
  const key = await folder.keep(`${CURRENT_CA}/ca.key`, newKey);
  await folder.keep(`${CURRENT_CA}/ca.crt`, () => certifyAuthority(key));
  const found = await readAuthorities(folder);
  if (!found) throw new Error(`${folder.pathOf(CURRENT_CA)} has an empty ca.crt or ca.key; put them back first`);
  return found;
}
