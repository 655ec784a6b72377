// Subscribers with logins of their own. Each is one file among the passwords, from which its account and folder are made.
import { randomBytes } from "node:crypto";
import { readdir, rm } from "node:fs/promises";
import { JetStreamApiCodes, JetStreamApiError, jetstreamManager } from "@nats-io/jetstream";
import { type NatsConnection, RequestError } from "@nats-io/transport-node";
import { CliError } from "@signalbox/cli/kit/errors";
import type { GlobalOptions } from "@signalbox/cli/kit/options";
import { type Columns, printList } from "@signalbox/cli/kit/output";
import {
  LIFECYCLE_STREAM,
  type NamedSubscriber,
  namedSubscriber,
  SUBSCRIBER_NAME,
  subscriberLogin,
} from "@signalbox/model";
import { NATS_ADMIN, newPassword } from "@signalbox/servers";
import { keepSubscriberFolders, NATS_ACCOUNTS, natsConfig, subscriberFolder } from "../init/login-files.ts";
import { byUser, Passwords } from "../init/passwords.ts";
import type { SecretsFolder } from "../init/secrets-folder.ts";
import { openSecrets } from "./plan.ts";
import { askingOnce, commandLine, type ProgressOptions, proceed } from "./progress.ts";
import { siteNats } from "./site-nats.ts";

/** Holds a login from its removal until NATS has been seen to refuse it. */
const LEAVING = "authority/nats-leaving";

const SHARED_LOSES =
  "programs that share the login `subscriber` can then no longer list consumers, create one without a name, or have one push outside _INBOX";

const loginNamed = (logins: string[], name: string): string | undefined =>
  logins.find((login) => namedSubscriber(login)?.name === name);

const leavingIn = (folder: SecretsFolder): Promise<string[]> => readdir(folder.pathOf(LEAVING)).catch(() => []);

function checkName(name: string): void {
  if (!SUBSCRIBER_NAME.test(name))
    throw new CliError("a subscriber's name is a small letter, and up to 31 more small letters, digits and hyphens");
}

/** Any answer will do, also that there is no stream yet. */
function reachesStream(connection: NatsConnection): Promise<boolean> {
  return connection.request(`$JS.API.STREAM.INFO.${LIFECYCLE_STREAM}`, "", { timeout: 10_000 }).then(
    () => true,
    (error: unknown) => (error instanceof RequestError && error.isNoResponders() ? false : Promise.reject(error)),
  );
}

export function addSubscriber(dir: string, name: string, options: ProgressOptions): Promise<void> {
  checkName(name);
  const agree = askingOnce(dir, options);
  return proceed(dir, options, async (folder) => {
    const before = await Passwords.read(folder, "nats");
    if (loginNamed(await leavingIn(folder), name))
      throw new CliError(
        `the removal of ${name} is not finished; run: ${commandLine("subscriber", "remove", dir, name)}`,
      );
    const known = loginNamed(before.logins, name);
    const isFirst = !before.logins.some(namedSubscriber);
    if (options.dryRun)
      return {
        summary: known ? `${name} has a login.` : `Would give ${name} a login${isFirst ? `; ${SHARED_LOSES}` : ""}.`,
      };
    const login = known ?? subscriberLogin(name, randomBytes(8).toString("hex"));
    if (!known) {
      await (await siteNats(before, options)).as(NATS_ADMIN, async () => {});
      if (isFirst) await agree(`add the first subscriber with a login of its own; ${SHARED_LOSES}`);
      await rm(folder.pathOf(subscriberFolder(login) as string), { recursive: true, force: true });
      await folder.write(before.fileOf(login), `${newPassword()}\n`);
    }
    const passwords = await Passwords.read(folder, "nats");
    await folder.update(NATS_ACCOUNTS, natsConfig(passwords));
    await keepSubscriberFolders(
      passwords,
      (await folder.read("subscriber/ca.crt")) ?? (await openSecrets(dir)).cas.current.cert,
    );

    const nats = await siteNats(passwords, options);
    const trials = await nats.tryEverywhere(passwords.userOf(login), reachesStream);
    const twice = nats.isPrivate
      ? []
      : ["Do that twice: NATS lets a new account reach the stream only from the second reload on."];
    if (trials.includes("refused"))
      return {
        summary: `NATS does not know ${name} yet.`,
        waitsFor: "serverReload",
        notes: [...nats.reloadAdvice, ...twice],
      };
    if (trials.includes("failsProbe"))
      return {
        summary: `NATS knows ${name}, but needs one more reload to let it reach the stream.`,
        waitsFor: "secondReload",
        notes: nats.reloadAdvice,
      };
    const at = folder.pathOf(subscriberFolder(login) as string);
    return {
      summary: `${name} can subscribe. Its user, password and ca.crt are in ${at}.`,
      notes: nats.clusterNotes(),
    };
  });
}

async function deleteConsumers(connection: NatsConnection, { consumers }: NamedSubscriber): Promise<void> {
  const manager = await jetstreamManager(connection, { checkAPI: false });
  const missing: number[] = [JetStreamApiCodes.ConsumerNotFound, JetStreamApiCodes.StreamNotFound];
  for (const name of consumers)
    await manager.consumers.delete(LIFECYCLE_STREAM, name).catch((error: unknown) => {
      if (!(error instanceof JetStreamApiError && missing.includes(error.code))) throw error;
    });
}

export function removeSubscriber(dir: string, name: string, options: ProgressOptions): Promise<void> {
  checkName(name);
  const agree = askingOnce(dir, options);
  return proceed(dir, options, async (folder) => {
    const before = await Passwords.read(folder, "nats");
    const present = loginNamed(before.logins, name);
    const login = present ?? loginNamed(await leavingIn(folder), name);
    // A misspelt name must not pass for a removal.
    if (!login)
      throw new CliError(
        `no subscriber is named ${name}; \`${commandLine("subscriber", "list", dir)}\` shows those that there are`,
      );
    const change = `end the login of the subscriber ${name}, and delete its consumers`;
    if (options.dryRun) return { summary: `Would ${change}.` };
    const record = `${LEAVING}/${login}`;
    if (present) {
      await agree(change);
      await folder.write(record, JSON.stringify(byUser(before.accepted.filter((one) => one.login === login))));
      await rm(folder.pathOf(before.fileOf(login)));
    }
    const passwords = await Passwords.read(folder, "nats");
    await folder.update(NATS_ACCOUNTS, natsConfig(passwords));
    await rm(folder.pathOf(subscriberFolder(login) as string), { recursive: true, force: true });

    const nats = await siteNats(passwords, options);
    for (const [user, password] of Object.entries<string>(JSON.parse((await folder.read(record)) as string)))
      if ((await nats.tryEverywhere({ user, password })).includes("taken"))
        return {
          summary: `NATS still takes the login of ${name}.`,
          waitsFor: "serverReload",
          notes: nats.reloadAdvice,
        };
    await nats.as(`${NATS_ADMIN}-events`, (connection) =>
      deleteConsumers(connection, namedSubscriber(login) as NamedSubscriber),
    );
    await rm(folder.pathOf(record));
    return { summary: `NATS refuses the login of ${name}, and its consumers are deleted.`, notes: nats.clusterNotes() };
  });
}

/** From the files alone, so that it works while NATS does not. */
export async function listSubscribers(dir: string, { json }: GlobalOptions): Promise<void> {
  const { folder } = await openSecrets(dir);
  const { inUse, incoming } = await Passwords.read(folder, "nats");
  const present = inUse.flatMap(({ login, user }) => {
    const [at, named] = [subscriberFolder(login), namedSubscriber(login)];
    const state = incoming.some((one) => one.login === login) ? "rotating" : "active";
    return at ? { name: named?.name ?? "(shared)", user, folder: at, state, consumers: named?.consumers ?? [] } : [];
  });
  const leaving = (await leavingIn(folder)).flatMap((user) => {
    const named = namedSubscriber(user);
    return named ? { name: named.name, user, folder: "", state: "leaving", consumers: named.consumers } : [];
  });
  const columns: Columns<(typeof present)[number]> = {
    NAME: (one) => one.name,
    USER: (one) => one.user,
    FOLDER: (one) => one.folder,
    STATE: (one) => one.state,
    CONSUMERS: ({ consumers }) => (consumers.length > 0 ? `${consumers[0]} to -${consumers.length}` : ""),
  };
  printList(json, [...present, ...leaving], columns, "There are no subscribers.");
}
