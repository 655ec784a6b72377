// New keys for servers, services and clients. The API is told to refuse a client's old key.
import { readdir, rm } from "node:fs/promises";
import { keyIdOf } from "@signalbox/certificates";
import { CliError } from "@signalbox/cli/kit/errors";
import { PROGRAM } from "@signalbox/cli/kit/invocation";
import { someOf } from "@signalbox/cli/kit/text";
import { shellWord } from "@signalbox/model";
import { KEY_ID } from "@signalbox/service/settings";
import { RULES_FILE, readRules, writeRules } from "../init/access-file.ts";
import { issue, newKey } from "../init/certificates.ts";
import { type Identity, isIssuedBy, readIdentities, replacePair } from "../init/identities.ts";
import { SERVICE_CLIENTS } from "../init/layout.ts";
import type { SecretsFolder } from "../init/secrets-folder.ts";
import { carryOut, openSecrets, type Plan, type PlanOptions } from "./plan.ts";

/** A key's id is noted here before the key is overwritten, so that a repeat after a crash still revokes it. */
const RETIRING = "authority/retiring";

function named(name: string, all: Identity[]): Identity {
  const found = all.find(({ at }) => at === name) ?? all.find(({ at }) => at === `clients/${name}`);
  if (found) return found;
  throw new CliError(`there is no certificate for ${name}; this folder has ${someOf(all.map(({ at }) => at))}`);
}

async function revokeRetired(folder: SecretsFolder): Promise<void> {
  const inUse = new Set((await readIdentities(folder)).map(({ certificate }) => keyIdOf(certificate)));
  const retired = (await readdir(folder.pathOf(RETIRING))).filter((id) => KEY_ID.test(id) && !inUse.has(id));
  const rules = readRules(folder);
  for (const id of retired) rules.revoked[id] = (await folder.read(`${RETIRING}/${id}`)) as string;
  await writeRules(folder, rules);
  await rm(folder.pathOf(RETIRING), { recursive: true });
}

export async function planKeys(dir: string, names: string[]): Promise<Plan> {
  const { folder, cas } = await openSecrets(dir);
  const all = await readIdentities(folder);
  const ours = all.filter(({ certificate }) => [cas.current, cas.issuer].some((ca) => isIssuedBy(certificate, ca)));
  const chosen = names.length > 0 ? [...new Set(names.map((name) => named(name, all)))] : ours;
  const skipped = names.length > 0 ? [] : all.filter((one) => !ours.includes(one)).map(({ at }) => at);
  const clients = chosen.filter(({ holder }) => !holder.hosts);
  const revoked = clients.map(({ certificate }) => keyIdOf(certificate));
  const { denied } = readRules(folder);
  const folders = chosen.map(({ at }) => at);
  const advice =
    cas.issuer === cas.current
      ? "also run"
      : "finish with the new CA, which vouches for it too, and replace that as well";

  return {
    change: `give a new key to ${someOf(folders)}${clients.length > 0 ? `, and revoke ${someOf(revoked)}` : ""}`,
    files: [
      ...folders.flatMap((at) => [`${at}/tls.key`, `${at}/tls.crt`]),
      ...(clients.length > 0 ? [RULES_FILE] : []),
    ],
    facts: { revoked, skipped },
    notes: [
      ...skipped.map((at) => `${at} is left alone, because another CA issued its certificate.`),
      ...clients.flatMap(({ holder: { name } }) => (Object.hasOwn(denied, name) ? `${name} is still denied.` : [])),
      ...(clients.length < chosen.length
        ? [
            `Clients go on trusting a server's old key. If it has leaked, ${advice}: ${PROGRAM} secrets rotate ca ${shellWord(dir)}`,
          ]
        : []),
    ],
    async apply(takenUp) {
      for (const { at, holder, certificate } of chosen) {
        const why = `${holder.name}, replaced at ${new Date().toISOString()}`;
        if (!holder.hosts) await folder.write(`${RETIRING}/${keyIdOf(certificate)}`, why);
        const key = newKey();
        await replacePair(folder, at, key, await issue(cas.issuer, holder, key));
      }
      if (folders.some((at) => SERVICE_CLIENTS.includes(at))) await takenUp();
      if (clients.length > 0) await revokeRetired(folder);
    },
  };
}

export async function rotateKeysCommand(dir: string, names: string[], options: PlanOptions): Promise<void> {
  await carryOut(dir, () => planKeys(dir, names), options);
}
