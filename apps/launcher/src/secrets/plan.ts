// What the commands for keys, the CA and access share: each plans first, asks, acts, and says what is left to do.
import { stat } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CliError } from "@signalbox/cli/kit/errors";
import type { GlobalOptions } from "@signalbox/cli/kit/options";
import { note, print, printJson } from "@signalbox/cli/kit/output";
import { confirm } from "@signalbox/cli/kit/prompt";
import { type Authorities, CURRENT_CA, readAuthorities } from "../init/authority.ts";
import { API_FOLDER } from "../init/layout.ts";
import { SecretsFolder } from "../init/secrets-folder.ts";

/** A service takes a file up once it has read it twice, a second apart. */
const TAKE_UP_MS = 3_000;

const RELOADS: Record<string, string> = {
  postgres: "Send SIGHUP to PostgreSQL.",
  nats: "Send SIGHUP to NATS, or restart it if it is version 2.9.",
};

export type PlanOptions = GlobalOptions & { dryRun?: boolean };

export interface Plan {
  /** A phrase such as "give alice a new key". */
  change: string;
  /** What it writes. Without any, there is nothing to ask about. */
  files: string[];
  /** The files that others must have, if more than those: a repeat writes less, and its advice stays the same. */
  concerns?: string[];
  /** More fields for `--json`. */
  facts?: object;
  notes: string[];
  /** The command that comes next. */
  next?: string;
  /** `takenUp` resolves once the services that read this folder have the files that were written so far. */
  apply(takenUp: () => Promise<void>): Promise<void>;
}

export async function openSecrets(dir: string): Promise<{ folder: SecretsFolder; cas: Authorities }> {
  const folder = new SecretsFolder(dir);
  const cas = await readAuthorities(folder);
  if (!cas) throw new CliError(`${dir} has no CA in authority/; name the whole folder that init wrote`);
  // The command would seem to succeed, while the services kept their old keys and rules.
  const { uid } = await stat(folder.pathOf(`${CURRENT_CA}/ca.key`));
  if (process.getuid?.() === 0 && uid !== 0)
    throw new CliError(`${dir} belongs to the user ${uid}, who could not read what root writes; run this as that user`);
  return { folder, cas };
}

export async function carryOut(dir: string, makePlan: () => Promise<Plan>, options: PlanOptions): Promise<void> {
  const { folder } = await openSecrets(dir);
  // Two commands at once would each write the rules as it had read them, and one revocation would be lost.
  using _lock = options.dryRun ? undefined : await folder.lock();
  await applyPlan(dir, await makePlan(), options);
}

/** Without the lock, so the folder need not be that of `init`. The plan must notice a change since it was made. */
export async function applyPlan(dir: string, plan: Plan, options: PlanOptions): Promise<void> {
  const { change, files, concerns = files, notes, next } = plan;
  if (!options.dryRun) {
    if (files.length > 0) await confirm({ ...options, data: dir, api: undefined, context: undefined }, change);
    await plan.apply(() => sleep(TAKE_UP_MS));
    if (files.length > 0) await sleep(TAKE_UP_MS);
  }
  // The API's folder comes last, since it may refuse the old keys of the others.
  const copy = [...new Set(concerns.map((name) => dirname(name)))]
    .filter((at) => at !== "." && !at.startsWith("authority"))
    .sort((a, b) => Number(a === API_FOLDER) - Number(b === API_FOLDER));
  const reload = Object.keys(RELOADS).filter((server) => concerns.includes(`${server}/tls.crt`));
  if (options.json)
    return printJson({ ...plan.facts, dryRun: Boolean(options.dryRun), written: files, copy, reload, notes, next });

  print(`${files.length === 0 ? "Already done" : options.dryRun ? "Would" : "Done"}: ${change}.`);
  if (options.dryRun) print(files.map((name) => `  ${name}`));
  const copying = `Whatever reads ${dir} itself needs no restart. Where one of these was copied, such as into a Kubernetes Secret or to a person, copy it again:`;
  note([
    ...(copy.length > 0 ? [copying, `  ${copy.join(" ")}`] : []),
    ...reload.map((server) => `${RELOADS[server]} With Compose: docker compose exec ${server} sh -c 'kill -HUP 1'`),
    ...(reload.length > 0 ? ["The private servers of `up` use no certificate, and need nothing."] : []),
    ...notes,
    ...(next ? [`Next: ${next}`] : []),
  ]);
}
