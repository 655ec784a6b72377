// A new CA, in three steps between which every peer accepts every other. Each step is named on the command line, so
// that a repeat never goes on to the next before the operator has copied and reloaded what the last one wrote.
import { randomBytes, type X509Certificate } from "node:crypto";
import { existsSync } from "node:fs";
import { glob, rm } from "node:fs/promises";
import { CliError } from "@signalbox/cli/kit/errors";
import { PROGRAM } from "@signalbox/cli/kit/invocation";
import { shellWord } from "@signalbox/model";
import { CA_STEP_FILE, CURRENT_CA, NEXT_CA } from "../init/authority.ts";
import { AUTHORITY_NAME, type Authority, certifyAuthority, issue, newKey } from "../init/certificates.ts";
import { finishPair, isIssuedBy, parseCertificates, readIdentities } from "../init/identities.ts";
import type { CaStep } from "../init/layout.ts";
import type { SecretsFolder } from "../init/secrets-folder.ts";
import { carryOut, openSecrets, type Plan, type PlanOptions } from "./plan.ts";
import { requireNoneServes, type ServerOptions } from "./served.ts";

interface Rotation {
  folder: SecretsFolder;
  old: Authority;
  next: Authority;
  /** The last step that was begun, if any. */
  begun: CaStep | undefined;
  options: ServerOptions;
  commandFor(step: CaStep): string;
}

interface Bundle {
  name: string;
  cas: X509Certificate[];
}

const isCa = (certificate: X509Certificate, ca: Authority): boolean => certificate.ca && isIssuedBy(certificate, ca);
const holds = ({ cas }: Bundle, ca: Authority): boolean => cas.some((one) => isCa(one, ca));
const namesOf = (files: { name: string }[]): string[] => files.map(({ name }) => name);

/** The files of CAs that have one of the two. Other CAs that somebody has added to them stay. */
async function readBundles({ folder, old, next }: Rotation): Promise<Bundle[]> {
  const names = await Array.fromAsync(glob("**/ca.crt", { cwd: folder.pathOf(""), exclude: [`${CURRENT_CA}/**`] }));
  const bundles: Bundle[] = [];
  for (const name of names.sort())
    bundles.push({ name, cas: parseCertificates(folder.pathOf(name), (await folder.read(name)) ?? "") });
  return bundles.filter((bundle) => holds(bundle, old) || holds(bundle, next));
}

async function newAuthority(): Promise<Authority> {
  const key = newKey();
  // Two CAs of one name could not be told apart in a list, and some TLS libraries try only the first.
  const name = `${AUTHORITY_NAME} ${new Date().toISOString().slice(0, 10)} ${randomBytes(2).toString("hex")}`;
  return { key, cert: await certifyAuthority(key, name) };
}

async function writeAuthority(folder: SecretsFolder, at: string, { key, cert }: Authority): Promise<void> {
  await folder.write(`${at}/ca.key`, key);
  await folder.write(`${at}/ca.crt`, cert);
}

async function trust(rotation: Rotation): Promise<Plan> {
  const { folder, next, begun } = rotation;
  const bundles = await readBundles(rotation);
  const lacking = bundles.filter((bundle) => !holds(bundle, next));
  return {
    change: "make a new CA, and have every folder trust it beside the old one",
    files: namesOf(lacking),
    concerns: namesOf(bundles),
    notes: [
      "Whoever has only the old ca.crt loses the site at the next step, subscribers to events included.",
      "The next step vouches for the same keys, so first replace any that has leaked, with `secrets rotate keys`.",
      `\`${PROGRAM} certificate list --kind ca\` shows which services have the new CA.`,
    ],
    next: rotation.commandFor("issue"),
    async apply() {
      if (!begun) {
        await rm(folder.pathOf(NEXT_CA), { recursive: true, force: true });
        await writeAuthority(folder, NEXT_CA, next);
      }
      for (const { name, cas } of lacking) await folder.write(name, cas.join("") + next.cert);
    },
  };
}

async function issueAgain(rotation: Rotation): Promise<Plan> {
  const { folder, old, next } = rotation;
  const lacking = (await readBundles(rotation)).find((bundle) => !holds(bundle, next));
  if (lacking) throw new CliError(`${lacking.name} lacks the new CA; first run: ${rotation.commandFor("trust")}`);
  const all = await readIdentities(folder);
  const due = all.filter(({ certificate }) => isIssuedBy(certificate, old));
  const keyless = due.find(({ at }) => !existsSync(folder.pathOf(`${at}/tls.key`)));
  if (keyless)
    throw new CliError(
      `${keyless.at} has tls.crt but not tls.key; restore it, or give it a new one with \`secrets rotate keys\``,
    );
  const ours = all.filter((one) => due.includes(one) || isIssuedBy(one.certificate, next));
  return {
    change: "issue every certificate again from the new CA, for the same keys",
    files: due.map(({ at }) => `${at}/tls.crt`),
    concerns: ours.map(({ at }) => `${at}/tls.crt`),
    notes: [
      ...all.flatMap((one) =>
        ours.includes(one) ? [] : `${one.at} is left alone, because another CA issued its certificate.`,
      ),
      `Whoever still uses a certificate from the old CA loses the site at the next step. \`${PROGRAM} certificate list\` shows each one's issuer.`,
    ],
    next: rotation.commandFor("drop"),
    async apply() {
      await folder.write(CA_STEP_FILE, "issue\n");
      for (const { at, holder } of due) {
        await finishPair(folder, at);
        await folder.write(`${at}/tls.crt`, await issue(next, holder, (await folder.read(`${at}/tls.key`)) as string));
      }
    },
  };
}

async function drop(rotation: Rotation): Promise<Plan> {
  const { folder, old, next, begun, options } = rotation;
  const isBegun = begun === "drop";
  const behind = (await readIdentities(folder)).find(({ certificate }) => isIssuedBy(certificate, old));
  if (behind && !isBegun)
    throw new CliError(`${behind.at}/tls.crt is from the old CA; first run: ${rotation.commandFor("issue")}`);
  if (!isBegun) await requireNoneServes(old, folder, options);
  const bundles = await readBundles(rotation);
  // After a crash near the end, the new CA is in the old one's place already.
  const due = old.cert === next.cert ? [] : bundles.filter((bundle) => holds(bundle, old));
  return {
    change: "stop trusting the old CA, and destroy its key",
    files: [...namesOf(due), `${CURRENT_CA}/ca.key`, `${CURRENT_CA}/ca.crt`],
    concerns: namesOf(bundles),
    notes: ["Back the folder up again, and destroy the copies that have the old authority/ca.key."],
    async apply() {
      await folder.write(CA_STEP_FILE, "drop\n");
      for (const { name, cas } of due)
        await folder.write(name, cas.filter((one) => !isCa(one, old) && !isCa(one, next)).join("") + next.cert);
      await writeAuthority(folder, CURRENT_CA, next);
      // Without its certificate the folder counts for nothing, whatever a crash leaves of the rest.
      await rm(folder.pathOf(`${NEXT_CA}/ca.crt`));
      await rm(folder.pathOf(NEXT_CA), { recursive: true });
    },
  };
}

const PLANNERS: Record<CaStep, (rotation: Rotation) => Promise<Plan>> = { trust, issue: issueAgain, drop };

export async function planCa(dir: string, asked: CaStep | undefined, options: ServerOptions): Promise<Plan> {
  const { folder, cas } = await openSecrets(dir);
  const begun = cas.rotation?.step;
  const step = asked ?? begun ?? "trust";
  const commandFor = (one: CaStep): string => `${PROGRAM} secrets rotate ca ${shellWord(dir)} ${one}`;
  if (!begun && step === "drop") {
    const notes = [`No new CA is waiting. To make one: ${commandFor("trust")}`];
    const apply = (): Promise<void> => rm(folder.pathOf(NEXT_CA), { recursive: true, force: true });
    return { change: "trust only the CA in authority/", files: [], facts: { step }, notes, apply };
  }
  if (!begun && step === "issue") throw new CliError(`there is no new CA yet; first run: ${commandFor("trust")}`);
  if (begun === "drop" && step !== "drop")
    throw new CliError(`the last step was interrupted; run: ${commandFor("drop")}`);
  const next = cas.rotation?.next ?? (await newAuthority());
  return { ...(await PLANNERS[step]({ folder, old: cas.current, next, begun, options, commandFor })), facts: { step } };
}

export async function rotateCaCommand(
  dir: string,
  step: CaStep | undefined,
  options: PlanOptions & ServerOptions,
): Promise<void> {
  await carryOut(dir, () => planCa(dir, step, options), options);
}
