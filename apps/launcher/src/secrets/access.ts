// `secrets grant`, `deny` and `revoke`. They need no API, so they also let an admin back in.
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { keyIdOf } from "@signalbox/certificates";
import { CliError } from "@signalbox/cli/kit/errors";
import { MIB, readText } from "@signalbox/cli/kit/files";
import { PROGRAM } from "@signalbox/cli/kit/invocation";
import { PROVIDER_PREFIX } from "@signalbox/console/logins";
import { PERSON_ROLES, type Role, shellWord } from "@signalbox/model";
import { type AccessRules, API_RULES, KEY_ID, readSecrets, rulesIn } from "@signalbox/service/settings";
import { RULES_FILE, readRules, writeRules } from "../init/access-file.ts";
import { type Identity, parseCertificates, readIdentities } from "../init/identities.ts";
import { API_FOLDER } from "../init/layout.ts";
import { carryOut, openSecrets, type Plan, type PlanOptions } from "./plan.ts";

const NAME = /^[^\p{Cc}\s](\P{Cc}{0,254}[^\p{Cc}\s])?$/u;

interface Asked {
  dir: string;
  words: string[];
  isProxy: boolean;
  /** The edit changes these. */
  rules: AccessRules;
  /** Those of `secrets.toml`, which lie under them. */
  under: AccessRules;
  clients: Identity[];
  servers: Identity[];
}

type Edit = (asked: Asked) => Promise<Pick<Plan, "change" | "notes">>;

function nameIn([name = ""]: string[]): string {
  if (!NAME.test(name) || name === "__proto__")
    throw new CliError("a client's name has 1 to 256 characters, with no control characters and no space at its ends");
  return name;
}

/** A slip of the pen would otherwise look like success. */
function spellingNotes(name: string, { clients }: Asked): string[] {
  if (clients.some(({ holder }) => holder.name === name)) return [];
  if (name.startsWith(PROVIDER_PREFIX))
    return [`The name must be spelt exactly as the console and \`${PROGRAM} audit\` show it.`];
  return [
    `warning: this folder has no certificate for ${name}; check the name with \`${PROGRAM} certificate list --kind client\``,
  ];
}

function newKeyNotes(clients: Identity[], { dir, rules }: Asked): string[] {
  return clients
    .filter(({ certificate }) => Object.hasOwn(rules.revoked, keyIdOf(certificate)))
    .map(
      ({ at }) => `The key in ${at} is revoked. For a new one: ${PROGRAM} secrets rotate keys ${shellWord(dir)} ${at}`,
    );
}

const grant: Edit = async (asked) => {
  const { words, rules, under } = asked;
  const [name, role] = [nameIn(words), words[1] as Role];
  if (name.startsWith(PROVIDER_PREFIX)) {
    const notes = Object.hasOwn(rules.denied, name) ? [] : spellingNotes(name, asked);
    delete rules.denied[name];
    return { change: `let ${name} in, with the role that their groups give them`, notes };
  }
  const isProxy = asked.isProxy || [rules, under].some(({ proxies }) => Object.hasOwn(proxies, name));
  if (isProxy) {
    const highest = PERSON_ROLES.find((one) => one === role);
    if (!highest) throw new CliError(`a proxy's role is one of ${PERSON_ROLES.join(", ")}`);
    if (Object.hasOwn(under.clients, name)) throw new CliError(`${name} is a client in secrets.toml, and so no proxy`);
    rules.proxies[name] = highest;
    delete rules.clients[name];
  } else rules.clients[name] = role;
  delete rules.denied[name];
  const own = asked.clients.filter(({ holder }) => holder.name === name);
  const notes = [...spellingNotes(name, asked), ...newKeyNotes(own, asked)];
  return { change: `give ${isProxy ? "the proxy " : ""}${name} the role ${role}`, notes };
};

const deny: Edit = async (asked) => {
  const name = nameIn(asked.words);
  asked.rules.denied = { [name]: `denied at ${new Date().toISOString()}`, ...asked.rules.denied };
  const undo = `To undo it: ${PROGRAM} secrets grant ${shellWord(asked.dir)} ${shellWord(name)} ROLE`;
  return { change: `shut ${name} out`, notes: [...spellingNotes(name, asked), undo] };
};

const revoke: Edit = async (asked) => {
  const {
    words: [given = ""],
    rules,
    clients,
    servers,
  } = asked;
  if (!KEY_ID.test(given) && !existsSync(given))
    throw new CliError(`${given} is neither a file nor a key's id, which is 16 of 0-9 and a-f`);
  const [certificate] = KEY_ID.test(given) ? [] : parseCertificates(given, await readText(given, MIB));
  if (certificate?.ca) throw new CliError(`${given} is a CA's; to replace the site's, use \`secrets rotate ca\``);
  const id = certificate ? keyIdOf(certificate) : given;
  const hasKey = (one: Identity): boolean => keyIdOf(one.certificate) === id;
  const server = servers.find(hasKey);
  if (server)
    throw new CliError(
      `that is the key of the server ${server.at}, and only a client's can be revoked; use \`secrets rotate keys\`, and then \`secrets rotate ca\``,
    );
  rules.revoked[id] ??= `revoked at ${new Date().toISOString()}`;
  return { change: `have the API refuse the key ${id}`, notes: newKeyNotes(clients.filter(hasKey), asked) };
};

const EDITS = { grant, deny, revoke };

export async function planAccess(
  verb: keyof typeof EDITS,
  dir: string,
  words: string[],
  isProxy = false,
): Promise<Plan> {
  const { folder } = await openSecrets(dir);
  const [before, rules] = [readRules(folder), readRules(folder)];
  const under = rulesIn(API_RULES, [readSecrets(folder.pathOf(API_FOLDER))]);
  const { clients = [], servers = [] } = Object.groupBy(await readIdentities(folder), ({ holder }) =>
    holder.hosts ? "servers" : "clients",
  );
  const said = await EDITS[verb]({ dir, words, isProxy, rules, under, clients, servers });
  const isDone = isDeepStrictEqual(rules, before) && existsSync(folder.pathOf(RULES_FILE));
  return {
    ...said,
    files: isDone ? [] : [RULES_FILE],
    concerns: [RULES_FILE],
    apply: async () => (isDone ? undefined : writeRules(folder, rules)),
  };
}

export async function accessCommand(
  verb: keyof typeof EDITS,
  dir: string,
  words: string[],
  options: PlanOptions & { proxy?: boolean },
): Promise<void> {
  await carryOut(dir, () => planAccess(verb, dir, words, options.proxy), options);
}
